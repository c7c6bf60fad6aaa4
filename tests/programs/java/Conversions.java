/** Every conversion, with saturation, NaN, and values that round differently through a double. */
public class Conversions {
    static final double[] REALS = {0.0, -0.0, 0.99, -0.99, 2.5, -3.5, 255.5, 2147483647.5, 2147483648.0, -2147483648.9,
        -2147483649.0, 4294967296.5, 9.2233720368547748E18, 9.223372036854775807E18, -1e19, 1e300, 1e-300,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};
    static final long[] WHOLES = {0, -1, 127, 128, -129, 32768, 65536, 16777217, 16777219, 0x7fffffffL, 0x80000000L,
        0x1ffffffffL, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, -(1L << 60) - (1L << 36) - 1, Long.MAX_VALUE, Long.MIN_VALUE};

    static long fromDouble(double d) { return (int) d * 3L + (long) d * 5 + Float.floatToIntBits((float) d) + (byte) d + (char) d; }

    static long fromFloat(float f) { return (int) f * 3L + (long) f * 5 + Double.doubleToLongBits(f) + (short) f; }

    static long fromLong(long l) { return (int) l * 3L + Float.floatToIntBits(l) + Double.doubleToLongBits(l); }

    static long fromInt(int i) { return (long) i + (byte) i * 3 + (short) i * 5 + (char) i * 7 + Float.floatToIntBits(i) + Double.doubleToLongBits(i); }

    public static void main(String[] args) {
        long reals = 0;
        long wholes = 0;
        for (int i = 0; i < 400; i++) {
            double real = REALS[i % REALS.length];
            long whole = WHOLES[i % WHOLES.length];
            reals = (reals * 31 + fromDouble(real)) * 31 + fromFloat((float) real);
            wholes = (wholes * 31 + fromLong(whole)) * 31 + fromInt((int) whole);
        }
        System.out.println(reals + " " + wholes);
        for (double real : REALS) System.out.println((int) real + " " + (long) real + " " + (int) (float) real);
    }
}
