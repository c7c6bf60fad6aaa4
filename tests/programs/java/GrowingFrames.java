/** Small compiled frames that become large interpreted ones, under callers of both kinds, whose stack must come back. */
public class GrowingFrames {
    static long roomy(int n, boolean rare) {
        if (!rare) return n;
        long a = n + 1, b = a * 2, c = b * 3, d = c * 4, e = d * 5, f = e * 6, g = f * 7, h = g * 8;
        long i = h - a, j = i - b, k = j - c, l = k - d, m = l - e, o = m - f, p = o - g, q = p ^ h;
        return depth(20) + a + b + c + d + e + f + g + h + i + j + k + l + m + o + p + q;
    }

    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }

    static long narrow(int n, int rareAt) { return 1 + roomy(n, n == rareAt); }

    static long none() { return narrow(counter++, 700); }

    static long stacked(long a, long b, long c, long d, int n) { return a + b + (n == 350 ? c : d) + narrow(n, 360); }

    static int counter;

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 750; i++) sum = sum * 3 + stacked(1, sum, 3, 4, i) + none();
        System.out.println(sum);
    }
}
