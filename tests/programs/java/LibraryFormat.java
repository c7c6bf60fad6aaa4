import java.util.List;

/** The conversions, flags and widths of printf. */
public class LibraryFormat {
    public static void main(String[] args) {
        System.out.printf("%d|%5d|%-5d|%05d|%+d|%,d|%(d%n", 1, 22, 33, -44, 5, -1234567890123L, -6);
        System.out.printf("%x|%08X|%#x|%o|%x%n", -1, 0xbeefL, 255, 8, (byte) -1);
        System.out.printf("%f|%.2f|%8.3f|%.0f|%,.1f|%.3f|%.1f|%f%n", 1.5, 1.005, -Math.PI, 0.5, 999999.96, 0.0004, 2.25f, Double.NaN);
        System.out.printf("%e|%.2E|%g|%g%n", 12345.678, 0.00009996, 12.5, 1e10);
        System.out.printf("%s|%6s|%-6s|%.2s|%S|%c|%b|%b|100%%%n", null, "ab", List.of(1), "xyz", "up", 'c', true, null);
        System.out.println("%2$s %1$s %<s".formatted("a", "b"));
        for (String bad : new String[] {"%d", "%s %s", "%q"}) {
            try {
                System.out.println(String.format(bad, "text"));
            } catch (IllegalArgumentException e) {
                System.out.println(e);
            }
        }
    }
}
