package java.lang;

public final class Integer extends Number implements Comparable<Integer> {
    public static final int MIN_VALUE = 0x80000000;
    public static final int MAX_VALUE = 0x7fffffff;
    public static final int SIZE = 32;
    public static final int BYTES = 4;
    public static final Class<Integer> TYPE = Class.primitive("int");

    private static Integer[] cache;

    private final int value;

    public Integer(int value) { this.value = value; }

    public static Integer valueOf(int value) {
        if (value < -128 || value > 127) return new Integer(value);
        Integer known = cache == null ? null : cache[value + 128];
        return known != null ? known : remember(value);
    }

    private static synchronized Integer remember(int value) {
        int slot = value + 128;
        if (cache == null) cache = new Integer[256];
        if (cache[slot] == null) cache[slot] = new Integer(value);
        return cache[slot];
    }

    public static Integer valueOf(String text) { return valueOf(parseInt(text)); }
    public static Integer valueOf(String text, int radix) { return valueOf(parseInt(text, radix)); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Integer box && box.value == value; }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static int compare(int a, int b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(int a, int b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static int signum(int value) { return compare(value, 0); }
    public static int rotateLeft(int value, int distance) { return value << distance | value >>> -distance; }
    public static int rotateRight(int value, int distance) { return value >>> distance | value << -distance; }
    public static int lowestOneBit(int value) { return value & -value; }
    public static int highestOneBit(int value) { return value == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(int value) { return bitCount(lowestOneBit(value) - 1); }
    public static int hashCode(int value) { return value; }
    public static int parseInt(String text, int radix) { return (int) Long.parse(text, radix, MIN_VALUE); }
    public static String toString(int value) { return new StringBuilder(11).append(value).toString(); }
    public static String toString(int value, int radix) { return Long.toString(value, radix); }
    public static long toUnsignedLong(int value) { return value & 0xffffffffL; }
    public static String toUnsignedString(int value) { return Long.toString(toUnsignedLong(value)); }
    public static String toHexString(int value) { return Long.toHexString(toUnsignedLong(value)); }
    public static String toOctalString(int value) { return Long.toOctalString(toUnsignedLong(value)); }
    public static String toBinaryString(int value) { return Long.toBinaryString(toUnsignedLong(value)); }
    public static int divideUnsigned(int a, int b) { return (int) (toUnsignedLong(a) / toUnsignedLong(b)); }
    public static int remainderUnsigned(int a, int b) { return (int) (toUnsignedLong(a) % toUnsignedLong(b)); }
    public static int reverseBytes(int value) { return rotateLeft(value, 8) & 0x00ff00ff | rotateRight(value, 8) & 0xff00ff00; }

    public static int bitCount(int value) {
        int count = 0;
        for (; value != 0; value &= value - 1) count++;
        return count;
    }

    public static int numberOfLeadingZeros(int value) {
        int zeros = 32;
        for (int step = 16; step > 0; step >>= 1) {
            if (value >>> step != 0) {
                value >>>= step;
                zeros -= step;
            }
        }
        return zeros - value;
    }

    public static int reverse(int value) {
        int reversed = 0;
        for (int bit = 0; bit < 32; bit++) reversed = reversed << 1 | value >>> bit & 1;
        return reversed;
    }

    public static Integer decode(String text) { return (int) Long.decode(text, MIN_VALUE); }
    public static int parseInt(CharSequence text, int start, int end, int radix) { return parseInt(text.subSequence(start, end).toString(), radix); }
    public static String toUnsignedString(int value, int radix) { return Long.toString(toUnsignedLong(value), radix); }
    public static int parseUnsignedInt(String text) { return parseUnsignedInt(text, 10); }

    public static int parseUnsignedInt(String text, int radix) {
        long value = Long.parseUnsignedLong(text, radix);
        if (value >>> 32 != 0) throw new NumberFormatException("String value " + text + " exceeds range of unsigned int.");
        return (int) value;
    }
}
