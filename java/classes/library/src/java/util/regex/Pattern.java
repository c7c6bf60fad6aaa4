package java.util.regex;

import java.util.ArrayList;

public final class Pattern {
    public static final int CASE_INSENSITIVE = 2;
    public static final int MULTILINE = 8;
    public static final int DOTALL = 32;

    private final String source;
    final Step first;
    final int groups;

    private Pattern(String source, int flags) {
        if ((flags & ~(CASE_INSENSITIVE | MULTILINE | DOTALL)) != 0) throw System.lacks("Pattern with the flags " + flags);
        Parser parser = new Parser(source, flags);
        this.source = source;
        first = parser.whole(Matcher::endAt);
        groups = parser.groups;
    }

    public static Pattern compile(String source) { return compile(source, 0); }
    public static Pattern compile(String source, int flags) { return new Pattern(source, flags); }
    public static boolean matches(String source, CharSequence text) { return compile(source).matcher(text).matches(); }
    public static String quote(String text) { return "\\Q" + text.replace("\\E", "\\E\\\\E\\Q") + "\\E"; }
    public Matcher matcher(CharSequence text) { return new Matcher(this, text.toString()); }
    public String pattern() { return source; }
    public String toString() { return source; }
    public String[] split(CharSequence text) { return split(text, 0); }

    public String[] split(CharSequence input, int limit) {
        Matcher matcher = matcher(input);
        ArrayList<String> parts = new ArrayList<>();
        int start = 0;
        while ((limit <= 0 || parts.size() < limit - 1) && matcher.find()) {
            if (matcher.end() == 0) continue;
            parts.add(matcher.text.substring(start, matcher.start()));
            start = matcher.end();
        }
        if (parts.isEmpty()) return new String[] {matcher.text};
        parts.add(matcher.text.substring(start));
        while (limit == 0 && !parts.isEmpty() && parts.get(parts.size() - 1).isEmpty()) parts.remove(parts.size() - 1);
        return parts.toArray(new String[parts.size()]);
    }
}
