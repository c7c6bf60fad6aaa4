import java.io.*;
import java.util.*;
import java.util.regex.*;

/** Regular expressions, readers, writers and {@code StringBuffer}. */
public class LibraryPatterns {
    static void show(Object... values) { System.out.println(Arrays.deepToString(values)); }

    public static void main(String[] args) throws IOException {
        String text = " ab12, Cd-3.5;;abab ";
        for (String pattern : new String[] {"", "\\s*[,;]\\s*", "[^a-c\\d-]+", "(ab)+|\\d{2}", "a.*?b", "\\b", "(?<=\\d)(?!\\d)", "^ | $", "(a|C)(x)?\\w", Pattern.quote(".")}) {
            show(text.split(pattern), text.split(pattern, -1).length, text.replaceAll(pattern, "<$0>"), text.matches(".*" + pattern + ".*"));
        }
        Matcher pairs = Pattern.compile("([a-z]+)(-)?(\\d*)", Pattern.CASE_INSENSITIVE).matcher(text);
        while (pairs.find()) show(pairs.start(), pairs.group(1), pairs.group(2), pairs.group(3));

        show(new StringBuffer("ab").append(1.5).append('c').insert(0, 7L).reverse().deleteCharAt(1), new StringTokenizer("a,b;;c", ",;").countTokens());
        Scanner scanner = new Scanner(" 12 x 2.5\r\nlast");
        show(scanner.nextInt(), scanner.hasNextInt(), scanner.next(), scanner.nextDouble(), scanner.nextLine(), scanner.nextLine(), scanner.hasNext());
        BufferedReader lines = new BufferedReader(new StringReader("a\r\n\nb"));
        show(lines.readLine(), lines.readLine(), lines.readLine(), lines.readLine(), new BufferedReader(new InputStreamReader(System.in)).readLine());
        StringWriter trace = new StringWriter();
        new Error("traced").printStackTrace(new PrintWriter(trace));
        try (PrintWriter out = new PrintWriter(System.out)) {
            out.print(trace);
            out.printf("%d%n", 5);
            show("before the flush");
        }
    }
}
