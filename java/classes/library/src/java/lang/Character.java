package java.lang;

import java.io.Serializable;

public final class Character implements Serializable, Comparable<Character> {
    public static final char MIN_VALUE = 0;
    public static final char MAX_VALUE = 0xffff;
    public static final Class<Character> TYPE = Class.primitive("char");

    private static final int LETTER = 1;
    private static final int DIGIT = 2;
    private static final int UPPER = 4;
    private static final int LOWER = 8;
    private static final int SPACE = 16;
    private static final int ALPHABETIC = 32;
    private static final int NUMERAL = 64;

    private static Character[] cache;

    private final char value;

    public Character(char value) { this.value = value; }

    public static Character valueOf(char value) {
        if (value > 127) return new Character(value);
        Character known = cache == null ? null : cache[value];
        return known != null ? known : remember(value);
    }

    private static synchronized Character remember(char value) {
        if (cache == null) cache = new Character[128];
        if (cache[value] == null) cache[value] = new Character(value);
        return cache[value];
    }

    private static native int classify(int codePoint);
    public static native int toUpperCase(int codePoint);
    public static native int toLowerCase(int codePoint);

    private static int kind(int c) {
        if (c >= 'a' && c <= 'z') return LETTER | LOWER;
        if (c >= 'A' && c <= 'Z') return LETTER | UPPER;
        if (c >= '0' && c <= '9') return DIGIT;
        if (c < 0x80) return c >= 0x1c && c <= ' ' || c >= '\t' && c <= '\r' ? SPACE : 0;
        // Java does not count these as white space, though Unicode does.
        return c == 0x85 || c == 0xa0 || c == 0x2007 || c == 0x202f ? 0 : classify(c);
    }

    public char charValue() { return value; }
    public int hashCode() { return value; }
    public boolean equals(Object other) { return other instanceof Character box && box.value == value; }
    public int compareTo(Character other) { return value - other.value; }
    public String toString() { return String.valueOf(value); }
    public static int hashCode(char c) { return c; }
    public static int compare(char a, char b) { return a - b; }
    public static String toString(char c) { return String.valueOf(c); }
    public static String toString(int codePoint) { return new String(toChars(codePoint)); }

    public static boolean isLetter(char c) { return (kind(c) & LETTER) != 0; }
    public static boolean isLetter(int c) { return (kind(c) & LETTER) != 0; }
    public static boolean isAlphabetic(int c) { return (kind(c) & (LETTER | ALPHABETIC)) != 0; }
    public static boolean isDigit(char c) { return (kind(c) & DIGIT) != 0; }
    public static boolean isDigit(int c) { return (kind(c) & DIGIT) != 0; }
    public static boolean isLetterOrDigit(char c) { return (kind(c) & (LETTER | DIGIT)) != 0; }
    public static boolean isLetterOrDigit(int c) { return (kind(c) & (LETTER | DIGIT)) != 0; }
    public static boolean isUpperCase(char c) { return (kind(c) & UPPER) != 0; }
    public static boolean isUpperCase(int c) { return (kind(c) & UPPER) != 0; }
    public static boolean isLowerCase(char c) { return (kind(c) & LOWER) != 0; }
    public static boolean isLowerCase(int c) { return (kind(c) & LOWER) != 0; }
    public static boolean isWhitespace(char c) { return (kind(c) & SPACE) != 0; }
    public static boolean isWhitespace(int c) { return (kind(c) & SPACE) != 0; }
    public static char toUpperCase(char c) { return (char) (c >= 0x80 ? toUpperCase((int) c) : c >= 'a' && c <= 'z' ? c - 32 : c); }
    public static char toLowerCase(char c) { return (char) (c >= 0x80 ? toLowerCase((int) c) : c >= 'A' && c <= 'Z' ? c + 32 : c); }

    public static int digit(char c, int radix) {
        if (c >= 0xff21 && c <= 0xff5a && isLetter(c)) c -= 0xff21 - 'A';
        if (c >= 0x80 && isDigit(c)) c = asciiDigit(c);
        int value = c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : -1;
        return value < radix && radix >= 2 && radix <= 36 ? value : -1;
    }

    /** Unicode puts each script's digits in a row, from zero. */
    private static char asciiDigit(int c) {
        int before = 0;
        while (isDigit(c - before - 1)) before++;
        return (char) ('0' + before % 10);
    }

    public static char forDigit(int digit, int radix) {
        if (digit < 0 || digit >= radix || radix < 2 || radix > 36) return 0;
        return (char) (digit < 10 ? '0' + digit : 'a' - 10 + digit);
    }

    public static int getNumericValue(char c) { return getNumericValue((int) c); }
    public static boolean isHighSurrogate(char c) { return c >= 0xd800 && c <= 0xdbff; }
    public static boolean isLowSurrogate(char c) { return c >= 0xdc00 && c <= 0xdfff; }
    public static boolean isSurrogate(char c) { return c >= 0xd800 && c <= 0xdfff; }
    public static int charCount(int codePoint) { return codePoint >= 0x10000 ? 2 : 1; }
    public static int toCodePoint(char high, char low) { return 0x10000 + (high - 0xd800 << 10) + low - 0xdc00; }

    public static char[] toChars(int codePoint) {
        if (codePoint < 0 || codePoint > 0x10ffff) {
            throw new IllegalArgumentException(String.format("Not a valid Unicode code point: 0x%X", codePoint));
        }
        if (codePoint < 0x10000) return new char[] {(char) codePoint};
        return new char[] {highSurrogate(codePoint), lowSurrogate(codePoint)};
    }

    public static int digit(int c, int radix) { return c >>> 16 == 0 ? digit((char) c, radix) : isDigit(c) ? digit(asciiDigit(c), radix) : -1; }
    public static boolean isSpaceChar(char c) { return c == ' ' || c == 0xa0 || c == 0x2007 || c == 0x202f || c > 0x80 && isWhitespace(c); }
    public static boolean isISOControl(char c) { return c < ' ' || c >= 0x7f && c <= 0x9f; }
    public static boolean isJavaIdentifierStart(char c) { return isLetter(c) || c == '_' || c == '$'; }
    public static boolean isJavaIdentifierPart(char c) { return isJavaIdentifierStart(c) || isDigit(c); }
    public static boolean isBmpCodePoint(int c) { return c >>> 16 == 0; }
    public static boolean isValidCodePoint(int c) { return c >= 0 && c <= 0x10ffff; }
    public static boolean isSupplementaryCodePoint(int c) { return c > 0xffff && c <= 0x10ffff; }
    public static boolean isSurrogatePair(char high, char low) { return isHighSurrogate(high) && isLowSurrogate(low); }
    public static char highSurrogate(int c) { return (char) (0xd7c0 + (c >>> 10)); }
    public static char lowSurrogate(int c) { return (char) (0xdc00 + (c & 0x3ff)); }
    public static char reverseBytes(char c) { return (char) (c << 8 | c >> 8); }

    public static int codePointAt(CharSequence text, int index) {
        char first = text.charAt(index);
        boolean pair = isHighSurrogate(first) && index + 1 < text.length() && isLowSurrogate(text.charAt(index + 1));
        return pair ? toCodePoint(first, text.charAt(index + 1)) : first;
    }

    public static int getNumericValue(int c) {
        if ((kind(c) & (NUMERAL | DIGIT)) == NUMERAL) throw System.lacks(String.format("numeric value for U+%04X", c));
        return digit(c, 36);
    }
}
