package java.util;

public class StringTokenizer {
    private final ArrayDeque<String> tokens = new ArrayDeque<>();

    public StringTokenizer(String text) { this(text, " \t\n\r\f"); }
    public StringTokenizer(String text, String separators) { this(text, separators, false); }

    public StringTokenizer(String text, String separators, boolean keepsSeparators) {
        for (int start = 0, at = 0; at <= text.length(); at++) {
            if (at < text.length() && separators.indexOf(text.charAt(at)) < 0) continue;
            if (start < at) tokens.add(text.substring(start, at));
            if (keepsSeparators && at < text.length()) tokens.add(text.substring(at, at + 1));
            start = at + 1;
        }
    }

    public boolean hasMoreTokens() { return !tokens.isEmpty(); }
    public int countTokens() { return tokens.size(); }
    public String nextToken() { return tokens.removeFirst(); }
}
