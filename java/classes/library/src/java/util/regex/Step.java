package java.util.regex;

/** A part of a pattern, joined to all that follows it. */
interface Step {
    boolean matches(Matcher matcher, int at);
}
