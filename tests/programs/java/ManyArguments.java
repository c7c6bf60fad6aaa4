/** More arguments than registers, with longs and doubles astride the last one, between hot and cold methods. */
public class ManyArguments {
    interface Wide { double take(float a, long b, Object c, double d, int e, long f, byte g, double h); }

    static int seven(int a, int b, int c, int d, int e, int f, int g) { return a - b * 2 + c * 3 - d * 4 + e * 5 - f * 6 + g * 7; }

    static long astride(int a, int b, int c, int d, int e, long f, long g) { return seven(e, d, c, b, a, (int) f, (int) g) + f * 3 - g; }

    long fifteen(int a, long b, float c, double d, String e, byte f, long g, char h, double i, int[] j, short k, float l,
            boolean m, long n, Object o) {
        if (a == 380) return cold(n, i, o, g, l, e, d, b, j, c, a, h, k);
        j = new int[] {j[0] + 1};
        return a + b * 3 + (long) (c * 5 + d * 7 + i * 11 + l * 13) + e.length() + f + g * 17 + h + j[0] + k + (m ? n : -n) + (o == this ? 1 : 0);
    }

    static long cold(long a, double b, Object c, long d, float e, String f, double g, long h, int[] i, float j, int k, char l, short m) {
        System.gc();
        return astride(k, l, m, i[0], f.length(), a, d) + (long) (b - e + g * j) + h + (c instanceof ManyArguments ? 5 : 0);
    }

    static double rotate(int depth, double a, double b, double c, double d, double e, double f, double g, double h, float i) {
        return depth == 0 ? a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + i : rotate(depth - 1, b, c, d, e, f, g, h, i, (float) a);
    }

    public static void main(String[] args) {
        ManyArguments self = new ManyArguments();
        Wide wide = (a, b, c, d, e, f, g, h) -> a + b * 2 + (c == self ? d : -d) + e - f + g * h;
        int[] cell = {4};
        long sum = 0;
        double real = 0;
        for (int i = 0; i < 400; i++) {
            long big = i * 0x100000001L;
            sum = sum * 3 + astride(i, 2, -i, 4, 5, big, ~big)
                + self.fifteen(i, big, i / 2f, i / 4.0, "five", (byte) i, -big, 'h', 0.5, cell, (short) -i, 1.5f, i % 2 == 0, big << 9, self);
            real += wide.take(i, big, self, 0.25, i, big, (byte) i, 3) + rotate(i & 3, i, 1, 2, 3, 4, 5, 6, 7, 8);
        }
        System.out.println(sum + " " + real);
    }
}
