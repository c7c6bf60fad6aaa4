package java.util.regex;

public class PatternSyntaxException extends IllegalArgumentException {
    public PatternSyntaxException(String cause, String pattern, int index) { super(cause + " near index " + index + "\n" + pattern); }
}
