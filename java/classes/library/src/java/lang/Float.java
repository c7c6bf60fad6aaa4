package java.lang;

public final class Float extends Number implements Comparable<Float> {
    public static final float MIN_VALUE = 0x1p-149f;
    public static final float MIN_NORMAL = 0x1p-126f;
    public static final float MAX_VALUE = 0x1.fffffep127f;
    public static final float POSITIVE_INFINITY = 1 / 0.0f;
    public static final float NEGATIVE_INFINITY = -1 / 0.0f;
    public static final float NaN = 0 / 0.0f;
    public static final int SIZE = 32;
    public static final int BYTES = 4;
    public static final Class<Float> TYPE = Class.primitive("float");

    private final float value;

    public Float(float value) { this.value = value; }

    public static Float valueOf(float value) { return new Float(value); }
    public static Float valueOf(String text) { return valueOf(parseFloat(text)); }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Float box && compare(box.value, value) == 0; }
    public int compareTo(Float other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static float sum(float a, float b) { return a + b; }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }

    public static native int floatToRawIntBits(float value);
    public static native float intBitsToFloat(int bits);
    static native String shortestDigits(float value);
    static native float parse(String text);

    public static int floatToIntBits(float value) { return value != value ? 0x7fc00000 : floatToRawIntBits(value); }
    public static int hashCode(float value) { return floatToIntBits(value); }
    public static boolean isNaN(float value) { return value != value; }
    public static boolean isInfinite(float value) { return value == POSITIVE_INFINITY || value == NEGATIVE_INFINITY; }
    public static boolean isFinite(float value) { return value - value == 0; }
    public static String toString(float value) { return Decimal.toString(value, true); }
    public static float parseFloat(String text) { return (float) Decimal.parse(text, true); }

    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(floatToIntBits(a), floatToIntBits(b));
    }

    public static String toHexString(float value) {
        if (value == 0 || !(Math.abs(value) < MIN_NORMAL)) return Double.toHexString(value);
        return Double.toHexString(Math.scalb((double) value, 126 - 1022)).replace("p-1022", "p-126");
    }
}
