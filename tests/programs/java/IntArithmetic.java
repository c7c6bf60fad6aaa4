/** Every int operation, on every pair of edge values, with variable and constant operands. */
public class IntArithmetic {
    static final int[] EDGES = {0, 1, -1, 2, 3, -7, 31, 32, 33, 4095, 4096, -4096, -4097, 65535, 0x12345678, -0x789abcde,
        Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};

    static int ring(int a, int b) { return (a + b) * 31 ^ (a - b) * 17 ^ a * b ^ -a; }

    static int divide(int a, int b) { return b == 0 ? 5 : a / b * 31 + a % b; }

    static int bits(int a, int b) { return ((a & b) * 3 + (a | b)) * 5 + (a ^ b) + (a << b) * 7 + (a >> b) * 11 + (a >>> b) * 13; }

    static int order(int a, int b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0) | (a != b ? 32 : 0)
            | (a < 0 ? 64 : 0) | (a <= 0 ? 128 : 0) | (a > 0 ? 256 : 0) | (a >= 0 ? 512 : 0) | (a == 0 ? 1024 : 0);
    }

    static int constants(int a) {
        return a / 2 + a / -1 + a / 4096 + a % 8 + a % -1 + a / 7 + a * 4097 + a * -4096 + (a << 33) + (a >>> 32) + (a >> -1)
            + (a & 0xfff) + (a | 0x1000) + ~a + a / Integer.MIN_VALUE + (4 - a);
    }

    public static void main(String[] args) {
        int[] sums = new int[5];
        for (int a : EDGES) {
            for (int b : EDGES) {
                sums[0] = sums[0] * 33 + ring(a, b);
                sums[1] = sums[1] * 33 + divide(a, b);
                sums[2] = sums[2] * 33 + bits(a, b);
                sums[3] = sums[3] * 33 + order(a, b);
                sums[4] = sums[4] * 33 + constants(b);
            }
        }
        for (int sum : sums) System.out.println(sum);
        System.out.println(divide(Integer.MIN_VALUE, -1) + " " + divide(-7, 2) + " " + divide(7, -2));
    }
}
