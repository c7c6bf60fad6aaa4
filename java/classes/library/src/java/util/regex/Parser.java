package java.util.regex;

import java.util.ArrayList;

/**
 * Reads a pattern into steps that backtrack. What it does not know, such as named groups, inline flags and Unicode
 * properties, it refuses.
 */
final class Parser {
    /** A part that has yet to be joined to what follows. */
    private interface Part {
        Step before(Step next);
    }

    /** A part of one character, which repeats with no recursion. */
    private interface Single extends Part {
        boolean accepts(int c);

        default Step before(Step next) { return (m, at) -> at < m.text.length() && accepts(m.text.charAt(at)) && next.matches(m, at + 1); }
    }

    private final String pattern;
    private final int flags;
    private int at;
    int groups;

    Parser(String pattern, int flags) {
        this.pattern = pattern;
        this.flags = flags;
    }

    Step whole(Step last) {
        Part all = alternatives();
        if (at < pattern.length()) throw malformed("Unmatched closing ')'");
        return all.before(last);
    }

    private RuntimeException malformed(String cause) { return new PatternSyntaxException(cause, pattern, at - 1); }
    private Error unsupported() { return System.lacks("syntax for the regular expression " + pattern); }
    private boolean has(int flag) { return (flags & flag) != 0; }

    private boolean take(String text) {
        boolean found = pattern.startsWith(text, at);
        if (found) at += text.length();
        return found;
    }

    private char next() {
        if (at == pattern.length()) throw malformed("Unexpected end");
        return pattern.charAt(at++);
    }

    private Part alternatives() {
        Part first = sequence();
        if (!take("|")) return first;
        Part rest = alternatives();
        return next -> {
            Step one = first.before(next);
            Step other = rest.before(next);
            return (m, at) -> one.matches(m, at) || other.matches(m, at);
        };
    }

    private Part sequence() {
        if (at == pattern.length() || pattern.charAt(at) == '|' || pattern.charAt(at) == ')') return next -> next;
        Part first = repeated(atom());
        Part rest = sequence();
        return next -> first.before(rest.before(next));
    }

    private int number() {
        int start = at;
        while (at < pattern.length() && Character.isDigit(pattern.charAt(at))) at++;
        return start == at ? Integer.MAX_VALUE : Integer.parseInt(pattern.substring(start, at));
    }

    private Part repeated(Part part) {
        if (take("*")) return repeat(part, 0, Integer.MAX_VALUE);
        if (take("+")) return repeat(part, 1, Integer.MAX_VALUE);
        if (take("?")) return repeat(part, 0, 1);
        if (!take("{")) return part;
        int least = number();
        int most = take(",") ? number() : least;
        if (least == Integer.MAX_VALUE || most < least || !take("}")) throw malformed("Illegal repetition");
        return repeat(part, least, most);
    }

    private Part repeat(Part part, int least, int most) {
        boolean lazy = take("?");
        if (take("+")) throw unsupported();
        if (lazy || !(part instanceof Single single)) return next -> loop(part, least, most, lazy, next, 0, -1);
        return next -> (m, at) -> {
            int count = 0;
            while (count < most && at + count < m.text.length() && single.accepts(m.text.charAt(at + count))) count++;
            while (count >= least && !next.matches(m, at + count)) count--;
            return count >= least;
        };
    }

    /** After {@code count} turns, of which the last began at {@code from}. */
    private static Step loop(Part part, int least, int most, boolean lazy, Step next, int count, int from) {
        return (m, at) -> {
            if (at == from) return next.matches(m, at);
            if (lazy && count >= least && next.matches(m, at)) return true;
            if (count < most && part.before(loop(part, least, most, lazy, next, count + 1, at)).matches(m, at)) return true;
            return !lazy && count >= least && next.matches(m, at);
        };
    }

    private static Part where(Step test) { return next -> (m, at) -> test.matches(m, at) && next.matches(m, at); }
    private static boolean isWord(int c) { return c == '_' || c < 0x80 && Character.isLetterOrDigit(c); }
    private static boolean isWordAt(Matcher m, int at) { return at >= 0 && at < m.text.length() && isWord(m.text.charAt(at)); }

    private Part atom() {
        if (take("\\b")) return where((m, at) -> isWordAt(m, at - 1) != isWordAt(m, at));
        if (take("\\B")) return where((m, at) -> isWordAt(m, at - 1) == isWordAt(m, at));
        if (take("\\Q")) return quoted();
        boolean lines = has(Pattern.MULTILINE);
        char first = next();
        switch (first) {
            case '(': return group();
            case '[': return characterClass();
            case '.': return (Single) c -> has(Pattern.DOTALL) || c != '\n' && c != '\r';
            case '^': return where((m, at) -> lines ? at < m.text.length() && (at == 0 || m.text.charAt(at - 1) == '\n') : at == 0);
            case '$': return where((m, at) -> at == m.text.length() || m.text.charAt(at) == '\n' && (lines || at + 1 == m.text.length()));
            case '*', '+', '?', '{': throw malformed("Dangling meta character '" + first + "'");
            case '\\':
                Single named = namedClass();
                if (named != null) return named;
                first = escaped();
                return range(first, first);
            default: return range(first, first);
        }
    }

    private Part quoted() {
        int end = pattern.indexOf("\\E", at);
        String text = pattern.substring(at, end < 0 ? pattern.length() : end);
        at = end < 0 ? pattern.length() : end + 2;
        boolean anyCase = has(Pattern.CASE_INSENSITIVE);
        return next -> (m, at) -> m.text.regionMatches(anyCase, at, text, 0, text.length()) && next.matches(m, at + text.length());
    }

    private Part enclosed() {
        Part inner = alternatives();
        if (!take(")")) throw malformed("Unclosed group");
        return inner;
    }

    private Part group() {
        if (take("?:")) return enclosed()::before;
        if (take("?=")) return ahead(true);
        if (take("?!")) return ahead(false);
        if (take("?<=")) return behind(true);
        if (take("?<!")) return behind(false);
        if (take("?")) throw unsupported();
        int group = ++groups;
        Part inner = enclosed();
        return next -> (m, start) -> inner.before((same, end) -> m.capture(group, start, end, next)).matches(m, start);
    }

    private Part ahead(boolean wanted) {
        Step inner = enclosed().before((m, at) -> true);
        return where((m, at) -> inner.matches(m, at) == wanted);
    }

    private Part behind(boolean wanted) {
        Part inner = enclosed();
        return where((m, at) -> {
            Step ending = inner.before((same, end) -> end == at);
            int start = at;
            while (start >= 0 && !ending.matches(m, start)) start--;
            return start >= 0 == wanted;
        });
    }

    private Single characterClass() {
        boolean negated = take("^");
        ArrayList<Single> members = new ArrayList<>();
        do {
            if (take("&&")) throw unsupported();
            members.add(take("[") ? characterClass() : member());
        } while (!take("]"));
        return c -> {
            for (int i = 0; i < members.size(); i++) {
                if (members.get(i).accepts(c)) return !negated;
            }
            return negated;
        };
    }

    private Single member() {
        boolean isEscaped = take("\\");
        Single named = isEscaped ? namedClass() : null;
        if (named != null) return named;
        char low = isEscaped ? escaped() : next();
        if (pattern.startsWith("-]", at) || !take("-")) return range(low, low);
        return range(low, take("\\") ? escaped() : next());
    }

    private Single range(char low, char high) {
        if (!has(Pattern.CASE_INSENSITIVE)) return c -> c >= low && c <= high;
        return c -> c >= low && c <= high || c < 0x80 && Character.isLetter(c) && (c ^ 32) >= low && (c ^ 32) <= high;
    }

    /** After a backslash. Null if what follows stands for one character. */
    private Single namedClass() {
        char name = next();
        boolean wanted = Character.isLowerCase(name);
        switch (name) {
            case 'd', 'D': return c -> (c >= '0' && c <= '9') == wanted;
            case 's', 'S': return c -> (c == ' ' || c >= '\t' && c <= '\r') == wanted;
            case 'w', 'W': return c -> isWord(c) == wanted;
            default:
                at--;
                return null;
        }
    }

    private char escaped() {
        char c = next();
        int control = "nrtf".indexOf(c);
        if (control < 0 && Character.isLetterOrDigit(c)) throw unsupported();
        return control < 0 ? c : "\n\r\t\f".charAt(control);
    }
}
