package java.lang;

public final class Long extends Number implements Comparable<Long> {
    public static final long MIN_VALUE = 0x8000000000000000L;
    public static final long MAX_VALUE = 0x7fffffffffffffffL;
    public static final int SIZE = 64;
    public static final int BYTES = 8;
    public static final Class<Long> TYPE = Class.primitive("long");

    private static Long[] cache;

    private final long value;

    public Long(long value) { this.value = value; }

    public static Long valueOf(long value) {
        if (value < -128 || value > 127) return new Long(value);
        Long known = cache == null ? null : cache[(int) value + 128];
        return known != null ? known : remember(value);
    }

    private static synchronized Long remember(long value) {
        int slot = (int) value + 128;
        if (cache == null) cache = new Long[256];
        if (cache[slot] == null) cache[slot] = new Long(value);
        return cache[slot];
    }

    public static Long valueOf(String text) { return valueOf(parseLong(text)); }
    public static Long valueOf(String text, int radix) { return valueOf(parseLong(text, radix)); }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public boolean equals(Object other) { return other instanceof Long box && box.value == value; }
    public int compareTo(Long other) { return compare(value, other.value); }
    public String toString() { return toString(value); }
    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static int compare(long a, long b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(long a, long b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static int signum(long value) { return compare(value, 0); }
    public static long rotateLeft(long value, int distance) { return value << distance | value >>> -distance; }
    public static long rotateRight(long value, int distance) { return value >>> distance | value << -distance; }
    public static long lowestOneBit(long value) { return value & -value; }
    public static long highestOneBit(long value) { return value == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(long value) { return bitCount(lowestOneBit(value) - 1); }
    public static int hashCode(long value) { return (int) value ^ high(value); }
    public static int bitCount(long value) { return Integer.bitCount((int) value) + Integer.bitCount(high(value)); }
    public static long reverse(long value) { return join(Integer.reverse((int) value), Integer.reverse(high(value))); }
    public static long reverseBytes(long value) { return join(Integer.reverseBytes((int) value), Integer.reverseBytes(high(value))); }
    public static long remainderUnsigned(long a, long b) { return a - divideUnsigned(a, b) * b; }
    public static long parseLong(String text, int radix) { return parse(text, radix, MIN_VALUE); }
    public static String toString(long value) { return toString(value, 10); }
    public static String toHexString(long value) { return bitGroups(value, 4); }
    public static String toOctalString(long value) { return bitGroups(value, 3); }
    public static String toBinaryString(long value) { return bitGroups(value, 1); }
    public static String toUnsignedString(long value) { return toUnsignedString(value, 10); }
    private static int high(long value) { return (int) (value >>> 32); }
    private static long join(int high, int low) { return (long) high << 32 | low & 0xffffffffL; }

    public static int numberOfLeadingZeros(long value) {
        return high(value) != 0 ? Integer.numberOfLeadingZeros(high(value)) : 32 + Integer.numberOfLeadingZeros((int) value);
    }

    public static long divideUnsigned(long a, long b) {
        long nearly = b < 0 ? 0 : (a >>> 1) / b * 2;
        return compareUnsigned(a - nearly * b, b) >= 0 ? nearly + 1 : nearly;
    }

    public static String toString(long value, int radix) {
        if (radix < 2 || radix > 36) radix = 10;
        char[] text = new char[65];
        int at = text.length;
        // Negative, because the least long has no positive twin.
        long rest = value < 0 ? value : -value;
        do {
            long shorter = rest / radix;
            int digit = (int) (shorter * radix - rest);
            text[--at] = (char) (digit < 10 ? '0' + digit : 'a' - 10 + digit);
            rest = shorter;
        } while (rest != 0);
        if (value < 0) text[--at] = '-';
        return new String(text, at, text.length - at);
    }

    private static String bitGroups(long value, int bits) {
        char[] text = new char[64];
        int at = text.length;
        do {
            text[--at] = "0123456789abcdef".charAt((int) value & (1 << bits) - 1);
            value >>>= bits;
        } while (value != 0);
        return new String(text, at, text.length - at);
    }

    /** Reads a number of the two's-complement type whose least value is given. */
    static long parse(String text, int radix, long least) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        if (radix < 2) throw new NumberFormatException("radix " + radix + " less than Character.MIN_RADIX");
        if (radix > 36) throw new NumberFormatException("radix " + radix + " greater than Character.MAX_RADIX");
        boolean negative = text.startsWith("-");
        int start = negative || text.startsWith("+") ? 1 : 0;
        if (!negative) least++;
        boolean valid = start < text.length();
        long negated = 0;
        for (int i = start; valid && i < text.length(); i++) {
            int digit = Character.digit(text.charAt(i), radix);
            valid = digit >= 0 && negated >= (least + digit) / radix;
            negated = negated * radix - digit;
        }
        if (valid) return negative ? negated : -negated;
        throw new NumberFormatException("For input string: \"" + text + "\"" + (radix == 10 ? "" : " under radix " + radix));
    }

    public static Long decode(String text) { return decode(text, MIN_VALUE); }
    public static long parseUnsignedLong(String text) { return parseUnsignedLong(text, 10); }

    public static String toUnsignedString(long value, int radix) {
        return value >= 0 ? toString(value, radix) : toString(divideUnsigned(value, radix), radix) + toString(remainderUnsigned(value, radix), radix);
    }

    public static long parseUnsignedLong(String text, int radix) {
        if (text != null && text.startsWith("-")) throw new NumberFormatException("Illegal leading minus sign on unsigned string " + text + ".");
        if (text == null || text.length() <= 12) return parseLong(text, radix);
        int last = text.length() - 1;
        long most = parseLong(text.substring(0, last), radix);
        long digit = parseLong(text.substring(last), radix);
        if (most > divideUnsigned(-1 - digit, radix)) throw new NumberFormatException("String value " + text + " exceeds range of unsigned long.");
        return most * radix + digit;
    }

    static long decode(String text, long least) {
        int at = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int prefix = text.startsWith("0x", at) || text.startsWith("0X", at) ? 2 : text.startsWith("#", at) ? 1 : 0;
        int radix = prefix > 0 ? 16 : text.startsWith("0", at) ? 8 : 10;
        return parse(text.substring(0, at) + text.substring(at + prefix), radix, least);
    }
}
