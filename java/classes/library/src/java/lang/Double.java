package java.lang;

public final class Double extends Number implements Comparable<Double> {
    public static final double MIN_VALUE = 0x1p-1074;
    public static final double MIN_NORMAL = 0x1p-1022;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023;
    public static final double POSITIVE_INFINITY = 1 / 0.0;
    public static final double NEGATIVE_INFINITY = -1 / 0.0;
    public static final double NaN = 0 / 0.0;
    public static final int SIZE = 64;
    public static final int BYTES = 8;
    public static final Class<Double> TYPE = Class.primitive("double");

    private final double value;

    public Double(double value) { this.value = value; }

    public static Double valueOf(double value) { return new Double(value); }
    public static Double valueOf(String text) { return valueOf(parseDouble(text)); }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Double box && compare(box.value, value) == 0; }
    public int compareTo(Double other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }

    public static native long doubleToRawLongBits(double value);
    public static native double longBitsToDouble(long bits);
    static native String shortestDigits(double value);
    static native double parse(String text);

    public static long doubleToLongBits(double value) { return value != value ? 0x7ff8000000000000L : doubleToRawLongBits(value); }
    public static int hashCode(double value) { return Long.hashCode(doubleToLongBits(value)); }
    public static boolean isNaN(double value) { return value != value; }
    public static boolean isInfinite(double value) { return value == POSITIVE_INFINITY || value == NEGATIVE_INFINITY; }
    public static boolean isFinite(double value) { return value - value == 0; }
    public static String toString(double value) { return Decimal.toString(value, false); }
    public static double parseDouble(String text) { return Decimal.parse(text, false); }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    public static String toHexString(double value) {
        if (!isFinite(value)) return toString(value);
        long bits = doubleToRawLongBits(value);
        String digits = Long.toHexString(bits & (1L << 52) - 1 | 1L << 52);
        int end = digits.length();
        while (end > 2 && digits.charAt(end - 1) == '0') end--;
        int exponent = value == 0 ? 0 : Math.max(Math.getExponent(value), -1022);
        return (bits < 0 ? "-" : "") + (Math.abs(value) < MIN_NORMAL ? "0x0." : "0x1.") + digits.substring(1, end) + "p" + exponent;
    }
}
