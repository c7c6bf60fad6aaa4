package java.lang;

public final class Short extends Number implements Comparable<Short> {
    public static final short MIN_VALUE = -32768;
    public static final short MAX_VALUE = 32767;
    public static final int SIZE = 16;
    public static final int BYTES = 2;
    public static final Class<Short> TYPE = Class.primitive("short");

    private static Short[] cache;

    private final short value;

    public Short(short value) { this.value = value; }

    public static Short valueOf(short value) {
        if (value < -128 || value > 127) return new Short(value);
        Short known = cache == null ? null : cache[value + 128];
        return known != null ? known : remember(value);
    }

    private static synchronized Short remember(short value) {
        int slot = value + 128;
        if (cache == null) cache = new Short[256];
        if (cache[slot] == null) cache[slot] = new Short(value);
        return cache[slot];
    }

    public static Short valueOf(String text) { return valueOf(parseShort(text)); }
    public static Short valueOf(String text, int radix) { return valueOf(parseShort(text, radix)); }
    public static short parseShort(String text) { return parseShort(text, 10); }
    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Short box && box.value == value; }
    public int compareTo(Short other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static int hashCode(short value) { return value; }
    public static int compare(short a, short b) { return a - b; }
    public static String toString(short value) { return Integer.toString(value); }
    public static int toUnsignedInt(short value) { return value & 0xffff; }

    public static short parseShort(String text, int radix) {
        int value = Integer.parseInt(text, radix);
        if (value != (short) value) throw new NumberFormatException("Value out of range. Value:\"" + text + "\" Radix:" + radix);
        return (short) value;
    }

    public static long toUnsignedLong(short value) { return value & 0xffff; }
    public static short reverseBytes(short value) { return (short) (value << 8 | value >> 8 & 0xff); }
}
