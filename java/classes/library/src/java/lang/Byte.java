package java.lang;

public final class Byte extends Number implements Comparable<Byte> {
    public static final byte MIN_VALUE = -128;
    public static final byte MAX_VALUE = 127;
    public static final int SIZE = 8;
    public static final int BYTES = 1;
    public static final Class<Byte> TYPE = Class.primitive("byte");

    private static Byte[] cache;

    private final byte value;

    public Byte(byte value) { this.value = value; }

    public static Byte valueOf(byte value) {
        Byte known = cache == null ? null : cache[value + 128];
        return known != null ? known : remember(value);
    }

    private static synchronized Byte remember(byte value) {
        int slot = value + 128;
        if (cache == null) cache = new Byte[256];
        if (cache[slot] == null) cache[slot] = new Byte(value);
        return cache[slot];
    }

    public static Byte valueOf(String text) { return valueOf(parseByte(text)); }
    public static Byte valueOf(String text, int radix) { return valueOf(parseByte(text, radix)); }
    public static byte parseByte(String text) { return parseByte(text, 10); }
    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Byte box && box.value == value; }
    public int compareTo(Byte other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static int hashCode(byte value) { return value; }
    public static int compare(byte a, byte b) { return a - b; }
    public static String toString(byte value) { return Integer.toString(value); }
    public static int toUnsignedInt(byte value) { return value & 0xff; }

    public static byte parseByte(String text, int radix) {
        int value = Integer.parseInt(text, radix);
        if (value != (byte) value) throw new NumberFormatException("Value out of range. Value:\"" + text + "\" Radix:" + radix);
        return (byte) value;
    }

    public static long toUnsignedLong(byte value) { return value & 0xff; }
}
