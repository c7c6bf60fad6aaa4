/** Every long operation on edge values: carries between halves, and shifts across them. */
public class LongArithmetic {
    static final long[] EDGES = {0, 1, -1, 3, -7, 31, 32, 63, 64, 0x7fffffffL, 0x80000000L, -0x80000000L, 0xffffffffL,
        0x100000000L, -0x100000001L, 0x123456789abcdef0L, -0x0fedcba987654321L, Long.MAX_VALUE, Long.MIN_VALUE};

    static long ring(long a, long b) { return (a + b) * 31 ^ (a - b) * 17 ^ a * b ^ -a; }

    static long divide(long a, long b) { return b == 0 ? 5 : a / b * 31 + a % b; }

    static long bits(long a, long b) { return ((a & b) * 3 + (a | b)) * 5 + (a ^ b) + (a << b) * 7 + (a >> b) * 11 + (a >>> b) * 13; }

    static int order(long a, long b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0) | (a != b ? 32 : 0);
    }

    static long constants(long a) {
        return a / 2 + a / -1 + a % 8 + a / 0x100000001L + a * 4097 + (a << 1) + (a << 32) + (a << 45) + (a >>> 31) + (a >>> 32)
            + (a >> 33) + (a >> 64) + (a & 0xffffffffL) + ~a + (1 - a);
    }

    public static void main(String[] args) {
        long[] sums = new long[5];
        for (long a : EDGES) {
            for (long b : EDGES) {
                sums[0] = sums[0] * 33 + ring(a, b);
                sums[1] = sums[1] * 33 + divide(a, b);
                sums[2] = sums[2] * 33 + bits(a, b);
                sums[3] = sums[3] * 33 + order(a, b);
                sums[4] = sums[4] * 33 + constants(b);
            }
        }
        for (long sum : sums) System.out.println(sum);
        System.out.println(divide(Long.MIN_VALUE, -1) + " " + divide(-7, 2) + " " + divide(7, -2));
    }
}
