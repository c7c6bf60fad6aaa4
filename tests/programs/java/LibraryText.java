import java.util.Arrays;

/** String, StringBuilder and Character, with the messages of their exceptions. */
public class LibraryText {
    static void show(Object... values) { System.out.println(Arrays.deepToString(values)); }

    static void fail(Runnable action) {
        try {
            action.run();
            show("no exception");
        } catch (RuntimeException e) {
            show(e);
        }
    }

    public static void main(String[] args) {
        String s = "  The quick brown fox ".trim();
        show(s, s.hashCode(), s.indexOf('o'), s.lastIndexOf('o'), s.indexOf("ick"), s.indexOf("", 99), s.lastIndexOf("z"), s.substring(4, 9));
        show(s.toUpperCase(), s.toLowerCase(), s.replace('o', '0'), s.replace("quick", ""), "ab".replace("", "-"), "ab".repeat(3));
        show(s.startsWith("The"), s.endsWith("x"), s.contains("n f"), s.compareTo("The"), "a".compareToIgnoreCase("B"), " \t".isBlank());
        show(s.split(" "), "a,,b,,".split(","), "a,b,c".split(",", 2), " a  b".split("\\s+"), "abc".split(""), "1.2;3".split("[.;]"));
        show(String.join("/", "a", "b"), new String(s.toCharArray(), 4, 5), "\u00e9".toUpperCase().hashCode(), "ab".getBytes());
        StringBuilder b = new StringBuilder("abc").append(1).append(2L).append('c').append(0.5).append((Object) null);
        show(b.toString(), b.reverse().toString(), b.insert(2, 77).deleteCharAt(0).delete(3, 5).replace(0, 1, "XY").toString(), b.indexOf("c"));
        b.setLength(3);
        b.setCharAt(1, '!');
        show(b, Character.isLetter('\u00e9'), Character.isDigit('7'), Character.isWhitespace('\n'), Character.digit('f', 16), Character.forDigit(11, 16));
        fail(() -> s.charAt(40));
        fail(() -> s.substring(5, 2));
        fail(() -> s.repeat(-1));
        fail(() -> b.charAt(3));
        fail(() -> b.insert(9, "x"));
        fail(() -> b.delete(2, 1));
    }
}
