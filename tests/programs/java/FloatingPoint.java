/** Float and double operations on zeros, infinities, NaN and subnormals. */
public class FloatingPoint {
    static final double[] EDGES = {0.0, -0.0, 1.0, -1.0, 2.0, 0.1, -2.5, 7.75, 1e10, 16777217, 1e-40, 1e300, Double.MIN_VALUE,
        Double.MAX_VALUE, Float.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static long mix(long sum, double value) { return (sum << 7 | sum >>> 57) + Double.doubleToLongBits(value); }

    static long doubles(long sum, double a, double b) { return mix(mix(mix(mix(mix(mix(sum, a + b), a - b), a * b), a / b), a % b), -a); }

    static long floats(long sum, float a, float b) { return mix(mix(mix(mix(mix(mix(sum, a + b), a - b), a * b), a / b), a % b), -a); }

    static int order(double a, double b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0) | (!(a < b) ? 32 : 0);
    }

    static int order(float a, float b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a != b ? 16 : 0) | (!(a >= b) ? 32 : 0);
    }

    public static void main(String[] args) {
        long wide = 0;
        long narrow = 0;
        int orders = 0;
        float zero = 0f;
        for (double a : EDGES) {
            for (double b : EDGES) {
                wide = doubles(wide, a, b);
                narrow = floats(narrow, (float) a, (float) b);
                orders = orders * 31 + order(a, b) * 64 + order((float) a, (float) b);
            }
        }
        System.out.println(wide + " " + narrow + " " + orders);
        System.out.println((zero + 1f) / 3 + " " + 2f / -zero + " " + (EDGES[5] + 0.2) + " " + EDGES[6] % 2 + " " + -zero);
    }
}
