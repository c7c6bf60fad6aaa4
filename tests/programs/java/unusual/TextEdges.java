import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.*;

/** Numbers as people write them, closed readers, and text beyond ASCII. */
public class TextEdges {
    static int shown;

    static void show(Callable<Object> action) {
        System.out.print(++shown + " ");
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            // The wording of these two depends on the names in the library's own code.
            System.out.println(e instanceof NullPointerException || e instanceof ClassCastException ? e.getClass() : e);
        }
    }

    static String scan(String token) {
        Scanner scanner = new Scanner(token);
        Object whole = scanner.hasNextLong() ? new Scanner(token).nextLong() : "-";
        return token + " " + scanner.hasNextInt() + " " + whole + " " + (scanner.hasNextDouble() ? scanner.nextDouble() : "-");
    }

    static String classify(char c) {
        return Character.isLetter(c) + " " + Character.isDigit(c) + " " + Character.isAlphabetic(c) + " " + Character.digit(c, 16) + " " + (int) Character.toLowerCase(c);
    }

    public static void main(String[] arguments) {
        show(() -> Stream.of("1,000 -12,345,678 1,00 0,100 1234,567 ,1 +5 - 3,000,000,000 1,000.5 1. .5 . 1e3 1e 1f 2d NaN -Infinity 0x10 1_0".split(" ")).map(TextEdges::scan).toList());
        show(() -> new Scanner("99999999999").nextInt());
        show(() -> new Scanner("x").nextDouble());
        show(() -> new Scanner(" ").next());
        show(() -> { Scanner in = new Scanner("1\n x y\n"); in.nextInt(); try { return in.nextInt(); } catch (InputMismatchException e) { return in.nextLine(); } });
        show(() -> { Scanner in = new Scanner("1\nx"); in.nextInt(); return in.hasNextInt() + "[" + in.nextLine() + "]"; });
        show(() -> { Scanner in = new Scanner("1"); in.close(); return in.next(); });
        show(() -> new Scanner("a\u2028b").nextLine());
        show(() -> { BufferedReader in = new BufferedReader(new StringReader("a")); in.close(); return in.readLine(); });
        show(() -> { BufferedReader in = new BufferedReader(new StringReader("a\r\nbcd")); in.readLine(); return in.read(new char[9]); });
        show(() -> { System.in.close(); return System.in.read(); });
        show(() -> "\u0663\u00b2\u2167\uff21\uff17\u0130\u093e".chars().mapToObj(c -> classify((char) c)).toList());
        show(() -> Integer.parseInt("\u0661\u0662"));
        show(() -> "\u039f\u0394\u039f\u03a3 \u0130".toLowerCase() + "\ufb01 \u00df \u0149 \ud801\udc28".toUpperCase());
        show(() -> "abc".replace("x", "y") == "abc");
        show(() -> "abcdefghijk".replaceAll("(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)", "$10$11"));
        show(() -> "a".replaceAll("a", "$"));
        show(() -> "a".replaceAll("a", "$x"));
        show(() -> "a".replaceAll("a", "\\"));
        show(() -> Pattern.compile("a").matcher("a").find(2));
        show(() -> String.format("%<s", 1));
        show(() -> String.format("%-5d|%05d|%,d|%+.1f|%#x|%5%|%.2s", 1, 2, 3000, 4.0, 5, "abc"));
        show(() -> Locale.US + System.getProperty("file.separator"));
    }
}
