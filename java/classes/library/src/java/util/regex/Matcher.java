package java.util.regex;

import java.util.Arrays;
import java.util.Objects;

public final class Matcher {
    private final Pattern pattern;
    final String text;
    /** The start and the end of each group, or -1. */
    private final int[] bounds;
    private boolean mustReachEnd;
    private int searchFrom;

    Matcher(Pattern pattern, String text) {
        this.pattern = pattern;
        this.text = text;
        bounds = new int[2 * pattern.groups + 2];
        reset();
    }

    public Matcher reset() {
        Arrays.fill(bounds, -1);
        searchFrom = 0;
        return this;
    }

    boolean endAt(int at) {
        bounds[1] = at;
        return !mustReachEnd || at == text.length();
    }

    boolean capture(int group, int start, int end, Step next) {
        int oldStart = bounds[2 * group];
        int oldEnd = bounds[2 * group + 1];
        bounds[2 * group] = start;
        bounds[2 * group + 1] = end;
        if (next.matches(this, end)) return true;
        bounds[2 * group] = oldStart;
        bounds[2 * group + 1] = oldEnd;
        return false;
    }

    private boolean search(int from, int last, boolean whole) {
        Arrays.fill(bounds, -1);
        mustReachEnd = whole;
        for (int start = from; start <= last; start++) {
            if (pattern.first.matches(this, start)) {
                bounds[0] = start;
                searchFrom = Math.max(bounds[1], start + 1);
                return true;
            }
        }
        return false;
    }

    private int bound(int group, int side) {
        if (bounds[0] < 0) throw new IllegalStateException("No match found");
        if (group < 0 || group > pattern.groups) throw new IndexOutOfBoundsException("No group " + group);
        return bounds[2 * group + side];
    }

    public boolean matches() { return search(0, 0, true); }
    public boolean lookingAt() { return search(0, 0, false); }
    public boolean find() { return search(searchFrom, text.length(), false); }
    public int groupCount() { return pattern.groups; }
    public int start() { return start(0); }
    public int end() { return end(0); }
    public int start(int group) { return bound(group, 0); }
    public int end(int group) { return bound(group, 1); }
    public String group() { return group(0); }
    public String group(int group) { return start(group) < 0 ? null : text.substring(start(group), end(group)); }
    public String replaceAll(String replacement) { return replace(replacement, Integer.MAX_VALUE); }
    public String replaceFirst(String replacement) { return replace(replacement, 1); }
    public static String quoteReplacement(String text) { return text.replace("\\", "\\\\").replace("$", "\\$"); }

    private String replace(String replacement, int most) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (reset(); most-- > 0 && find(); copied = end()) {
            result.append(text, copied, start());
            substitute(result, replacement);
        }
        return result.append(text.substring(copied)).toString();
    }

    private void substitute(StringBuilder result, String replacement) {
        for (int i = 0, end = replacement.length(); i < end; ) {
            char c = replacement.charAt(i++);
            if (c == '\\' && i == end) throw new IllegalArgumentException("character to be escaped is missing");
            if (c != '$') {
                result.append(c == '\\' ? replacement.charAt(i++) : c);
                continue;
            }
            if (i == end) throw new IllegalArgumentException("Illegal group reference: group index is missing");
            if (replacement.charAt(i) == '{') throw System.lacks("named groups, as in " + replacement);
            int group = digitAt(replacement, i++);
            if (group < 0) throw new IllegalArgumentException("Illegal group reference");
            // A further digit belongs to the number as long as there is such a group.
            for (int digit; (digit = digitAt(replacement, i)) >= 0 && group * 10 + digit <= pattern.groups; i++) group = group * 10 + digit;
            result.append(Objects.toString(group(group), ""));
        }
    }

    private static int digitAt(String text, int at) { return at < text.length() ? "0123456789".indexOf(text.charAt(at)) : -1; }

    public boolean find(int from) {
        if (from < 0 || from > text.length()) throw new IndexOutOfBoundsException("Illegal start index");
        searchFrom = 0;
        return search(from, text.length(), false);
    }
}
