/** More live values than registers, across calls, a collection and a branch that was never taken. */
public class ManyLocals {
    static int touch(int i) { return new int[] {i}[0] + 1; }

    static long crowd(int n) {
        int a = n + 1, b = n * 3, c = n ^ 5, d = n - 7, e = n << 2, f = -n, g = n / 3, h = n % 11, i = ~n, j = n * n;
        long k = (long) a << 33, l = k - b, m = l * c, o = m ^ d, p = o + k, q = p * 31;
        double r = n / 2.0, s = r + a, t = s * 3, u = t - r;
        float v = n / 4f, w = v + 1;
        int[] x = {a}, y = {b}, z = {c};
        for (int turn = 0; turn < 2; turn++) {
            int first = a;
            a = b; b = c; c = touch(first);
            long firstLong = k;
            k = l; l = firstLong;
            int[] firstArray = x;
            x = y; y = z; z = firstArray;
            if (n == 330) System.gc();
        }
        return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + j + k + 2 * l + 3 * m + o + p + q
            + (long) (r + 2 * s + 3 * t + u + v * w) + x[0] + 2 * y[0] + 3 * z[0];
    }

    static long deepExpression(long a, int n) {
        return a + (n * (a - (n + (a ^ (n - (a * (n + (a - (n * (a + (n - (a | (n + (n == 340 ? touch(-n) : touch(n)))))))))))))));
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int n = 0; n < 350; n++) sum = deepExpression(sum, n) * 3 + crowd(n);
        System.out.println(sum);
    }
}
