package java.lang;

import java.util.ArrayList;

/**
 * The patterns that {@code String.split} takes: a row of characters, escapes and simple classes, each with an optional
 * {@code +}, {@code *} or {@code ?}. Any other regular expression is refused.
 */
final class Separator {
    private final String pattern;

    Separator(String pattern) { this.pattern = pattern; }

    String[] split(String text, int limit) {
        ArrayList<String> parts = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= text.length() && (limit <= 0 || parts.size() < limit - 1); ) {
            int end = match(0, text, at);
            if (end > 0) {
                parts.add(text.substring(start, at));
                start = end;
            }
            at = Math.max(end, at + 1);
        }
        if (parts.isEmpty()) return new String[] {text};
        parts.add(text.substring(start));
        while (limit == 0 && !parts.isEmpty() && parts.get(parts.size() - 1).isEmpty()) parts.remove(parts.size() - 1);
        return parts.toArray(new String[parts.size()]);
    }

    /** Where a match of the pattern's rest ends, or -1. */
    private int match(int item, String text, int at) {
        if (item == pattern.length()) return at;
        char first = pattern.charAt(item);
        int next = first == '[' ? pattern.indexOf(']', item) + 1 : item + (first == '\\' ? 2 : 1);
        if (next <= item || next > pattern.length() || "(){|^$+*?".indexOf(first) >= 0) throw unsupported();
        char repeat = next < pattern.length() ? pattern.charAt(next) : ' ';
        int least = repeat == '*' || repeat == '?' ? 0 : 1;
        int most = repeat == '*' || repeat == '+' ? text.length() : 1;
        int count = 0;
        while (count < most && at + count < text.length() && accepts(item, next, text.charAt(at + count))) count++;
        if (least == 0 || repeat == '+') next++;
        for (; count >= least; count--) {
            int end = match(next, text, at + count);
            if (end >= 0) return end;
        }
        return -1;
    }

    private boolean accepts(int item, int end, char c) {
        char first = pattern.charAt(item);
        if (first == '\\') return escapeAccepts(pattern.charAt(item + 1), c);
        if (first != '[') return first == '.' ? c != '\n' && c != '\r' : c == first;
        boolean negated = pattern.charAt(item + 1) == '^';
        boolean found = false;
        for (int i = item + (negated ? 2 : 1); i < end - 1; i++) {
            char low = pattern.charAt(i);
            if (low == '[' || low == '\\' && i + 2 == end) throw unsupported();
            if (low == '\\') {
                found |= escapeAccepts(pattern.charAt(++i), c);
            } else {
                if (i + 3 < end && pattern.charAt(i + 1) == '-') i += 2;
                found |= c >= low && c <= pattern.charAt(i);
            }
        }
        return found != negated;
    }

    private boolean escapeAccepts(char escape, char c) {
        switch (escape) {
            case 's': return c == ' ' || c >= '\t' && c <= '\r';
            case 'd': return c >= '0' && c <= '9';
            case 'w': return c == '_' || c < 0x80 && Character.isLetterOrDigit(c);
            case 'S', 'D', 'W': return !escapeAccepts(Character.toLowerCase(escape), c);
            case 'n': return c == '\n';
            case 'r': return c == '\r';
            case 't': return c == '\t';
            default:
                if (Character.isLetterOrDigit(escape)) throw unsupported();
                return c == escape;
        }
    }

    private RuntimeException unsupported() {
        return new UnsupportedOperationException("split does not take this regular expression: " + pattern);
    }
}
