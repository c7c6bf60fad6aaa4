package java.lang;

import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Immutable text. The runtime makes constants itself, so this class has no static state. */
public final class String implements Serializable, Comparable<String>, CharSequence {
    final char[] value;

    public String() { value = new char[0]; }
    public String(String text) { value = text.value; }
    public String(char[] text) { value = text.clone(); }
    public String(StringBuilder text) { this(text.toString()); }
    public String(StringBuffer text) { this(text.toString()); }
    public String(byte[] bytes, Charset charset) { this(bytes, 0, bytes.length, charset); }
    public String(byte[] utf8) { this(Utf8.decode(utf8, 0, utf8.length)); }
    public String(byte[] utf8, int start, int count) { this(Utf8.decode(utf8, start, start + count)); }

    public String(char[] text, int start, int count) {
        if (start < 0 || count < 0 || start > text.length - count) {
            throw new StringIndexOutOfBoundsException("offset " + start + ", count " + count + ", length " + text.length);
        }
        value = new char[count];
        System.arraycopy(text, start, value, 0, count);
    }

    public String(byte[] bytes, int start, int count, Charset charset) {
        this(charset.isUtf8() ? Utf8.decode(bytes, start, start + count) : charset.decodeSingles(bytes, start, count));
    }

    public String(int[] codePoints, int start, int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.appendCodePoint(codePoints[start + i]);
        value = text.toString().value;
    }

    /** Keeps the array itself, which the caller must never change again. */
    String(char[] text, boolean shared) { value = text; }

    public native String intern();

    public int length() { return value.length; }
    public boolean isEmpty() { return value.length == 0; }
    public boolean isBlank() { return stripLeading().isEmpty(); }
    public String toString() { return this; }
    public char[] toCharArray() { return value.clone(); }
    public byte[] getBytes() { return Utf8.encode(this); }

    public char charAt(int index) {
        if (index < 0 || index >= value.length) throw new StringIndexOutOfBoundsException(index);
        return value[index];
    }

    public int codePointAt(int index) { return Character.codePointAt(this, index); }

    public int codePointCount(int start, int end) {
        int count = 0;
        for (int i = start; i < end; i += Character.charCount(codePointAt(i))) count++;
        return count;
    }

    public void getChars(int start, int end, char[] target, int at) {
        checkRange(start, end, value.length);
        System.arraycopy(value, start, target, at, end - start);
    }

    static void checkRange(int start, int end, int length) {
        if (start < 0 || start > end || end > length) {
            throw new StringIndexOutOfBoundsException("begin " + start + ", end " + end + ", length " + length);
        }
    }

    public int hashCode() {
        int hash = 0;
        for (char c : value) hash = 31 * hash + c;
        return hash;
    }

    public boolean equals(Object other) {
        return this == other || other instanceof String text && text.value.length == value.length && startsWith(text, 0);
    }

    public boolean equalsIgnoreCase(String other) { return other != null && compareToIgnoreCase(other) == 0; }
    public boolean contentEquals(CharSequence other) { return equals(other.toString()); }

    public int compareTo(String other) {
        int common = Math.min(value.length, other.value.length);
        for (int i = 0; i < common; i++) {
            if (value[i] != other.value[i]) return value[i] - other.value[i];
        }
        return value.length - other.value.length;
    }

    public int compareToIgnoreCase(String other) {
        int common = Math.min(value.length, other.value.length);
        for (int i = 0; i < common; i++) {
            int difference = fold(value[i]) - fold(other.value[i]);
            if (difference != 0) return difference;
        }
        return value.length - other.value.length;
    }

    private static char fold(char c) { return Character.toLowerCase(Character.toUpperCase(c)); }

    public boolean startsWith(String prefix, int at) {
        char[] wanted = prefix.value;
        if (at < 0 || at > value.length - wanted.length) return false;
        for (int i = 0; i < wanted.length; i++) {
            if (value[at + i] != wanted[i]) return false;
        }
        return true;
    }

    public boolean regionMatches(int at, String other, int start, int count) {
        return start >= 0 && start <= other.length() - count && startsWith(other.substring(start, start + count), at);
    }

    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }
    public boolean endsWith(String suffix) { return startsWith(suffix, value.length - suffix.value.length); }
    public boolean contains(CharSequence part) { return indexOf(part.toString(), 0) >= 0; }
    public int indexOf(int c) { return indexOf(c, 0); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int lastIndexOf(int c) { return lastIndexOf(c, value.length); }
    public int lastIndexOf(int c, int from) { return lastIndexOf(Character.toString(c), from); }
    public int lastIndexOf(String part) { return lastIndexOf(part, value.length); }

    public int indexOf(int c, int from) {
        if (c > 0xffff) return indexOf(Character.toString(c), from);
        for (int i = from < 0 ? 0 : from; i < value.length; i++) {
            if (value[i] == c) return i;
        }
        return -1;
    }

    public int indexOf(String part, int from) {
        for (int i = Math.min(Math.max(from, 0), value.length); i <= value.length - part.value.length; i++) {
            if (startsWith(part, i)) return i;
        }
        return -1;
    }

    public int lastIndexOf(String part, int from) {
        for (int i = Math.min(from, value.length - part.value.length); i >= 0; i--) {
            if (startsWith(part, i)) return i;
        }
        return -1;
    }

    public String substring(int start) { return substring(start, value.length); }
    public CharSequence subSequence(int start, int end) { return substring(start, end); }

    public String substring(int start, int end) {
        checkRange(start, end, value.length);
        return end - start == value.length ? this : new String(value, start, end - start);
    }

    public String concat(String other) {
        if (other.isEmpty()) return this;
        char[] both = new char[value.length + other.value.length];
        System.arraycopy(value, 0, both, 0, value.length);
        System.arraycopy(other.value, 0, both, value.length, other.value.length);
        return new String(both, true);
    }

    public String repeat(int count) {
        if (count < 0) throw new IllegalArgumentException("count is negative: " + count);
        if ((long) value.length * count > Integer.MAX_VALUE) {
            throw new OutOfMemoryError("Required length exceeds implementation limit");
        }
        char[] all = new char[value.length * count];
        for (int at = 0; at < all.length; at += value.length) System.arraycopy(value, 0, all, at, value.length);
        return new String(all, true);
    }

    public String replace(char old, char replacement) {
        if (indexOf(old) < 0) return this;
        char[] text = value.clone();
        for (int i = 0; i < text.length; i++) {
            if (text[i] == old) text[i] = replacement;
        }
        return new String(text, true);
    }

    public String replace(CharSequence old, CharSequence replacement) {
        String part = old.toString();
        String substitute = replacement.toString();
        if (!contains(part)) return this;
        StringBuilder text = new StringBuilder();
        for (int i = 0; i <= value.length; ) {
            boolean found = startsWith(part, i);
            if (found) text.append(substitute);
            if (found && !part.isEmpty()) i += part.length();
            else if (i++ < value.length) text.append(value[i - 1]);
        }
        return text.toString();
    }

    public String toUpperCase() { return changeCase(true); }
    public String toLowerCase() { return changeCase(false); }

    private native String unicodeUpperCase();
    private native String unicodeLowerCase();

    /** Beyond ASCII, one letter may become several, and a sigma depends on its neighbours. */
    private String changeCase(boolean upper) {
        char[] text = value.clone();
        boolean isAscii = true;
        for (int i = 0; i < text.length; i++) {
            if (text[i] < 0x80) text[i] = upper ? Character.toUpperCase(text[i]) : Character.toLowerCase(text[i]);
            else if (!Character.isSurrogate(text[i]) || codePointAt(i++) > 0xffff) isAscii = false;
            else throw System.lacks("change of case for text with an unpaired surrogate");
        }
        String changed = isAscii ? new String(text, true) : upper ? unicodeUpperCase() : unicodeLowerCase();
        return equals(changed) ? this : changed;
    }

    public String trim() {
        int start = 0;
        int end = value.length;
        while (start < end && value[start] <= ' ') start++;
        while (start < end && value[end - 1] <= ' ') end--;
        return substring(start, end);
    }

    public String strip() { return stripLeading().stripTrailing(); }

    public String stripLeading() {
        int start = 0;
        while (start < value.length && Character.isWhitespace(value[start])) start++;
        return substring(start);
    }

    public String stripTrailing() {
        int end = value.length;
        while (end > 0 && Character.isWhitespace(value[end - 1])) end--;
        return substring(0, end);
    }

    public String[] split(String pattern) { return split(pattern, 0); }
    public String[] split(String pattern, int limit) { return Pattern.compile(pattern).split(this, limit); }
    public String formatted(Object... arguments) { return format(this, arguments); }
    public static String format(String format, Object... arguments) { return new Format(format, arguments).text(); }

    public static String join(CharSequence separator, CharSequence... parts) { return join(separator, Arrays.asList(parts)); }

    public static String join(CharSequence separator, Iterable<? extends CharSequence> parts) {
        StringJoiner joiner = new StringJoiner(separator);
        for (CharSequence part : parts) joiner.add(part);
        return joiner.toString();
    }

    public static String valueOf(Object value) { return value == null ? "null" : value.toString(); }
    public static String valueOf(boolean value) { return value ? "true" : "false"; }
    public static String valueOf(char value) { return new String(new char[] {value}, true); }
    public static String valueOf(char[] text) { return new String(text); }
    public static String valueOf(char[] text, int start, int count) { return new String(text, start, count); }
    public static String copyValueOf(char[] text) { return new String(text); }
    public static String valueOf(int value) { return Integer.toString(value); }
    public static String valueOf(long value) { return Long.toString(value); }
    public static String valueOf(float value) { return Float.toString(value); }
    public static String valueOf(double value) { return Double.toString(value); }

    public static String copyValueOf(char[] text, int start, int count) { return new String(text, start, count); }
    public static String format(Locale locale, String format, Object... arguments) { return format(format, arguments); }
    public String toUpperCase(Locale locale) { return toUpperCase(); }
    public String toLowerCase(Locale locale) { return toLowerCase(); }
    public byte[] getBytes(Charset charset) { return charset.isUtf8() ? getBytes() : charset.encodeSingles(this); }
    public boolean contentEquals(StringBuffer other) { return equals(other.toString()); }
    public boolean matches(String pattern) { return Pattern.matches(pattern, this); }
    public String replaceAll(String pattern, String replacement) { return Pattern.compile(pattern).matcher(this).replaceAll(replacement); }
    public String replaceFirst(String pattern, String replacement) { return Pattern.compile(pattern).matcher(this).replaceFirst(replacement); }
    public <R> R transform(Function<? super String, ? extends R> change) { return change.apply(this); }

    public boolean regionMatches(boolean ignoreCase, int at, String other, int start, int count) {
        if (!ignoreCase) return regionMatches(at, other, start, count);
        boolean inside = at >= 0 && start >= 0 && at <= length() - count && start <= other.length() - count;
        return inside && substring(at, at + count).equalsIgnoreCase(other.substring(start, start + count));
    }

    public Stream<String> lines() {
        String[] lines = split("\\r\\n|[\\r\\n]", -1);
        return Arrays.stream(lines, 0, lines.length - (lines[lines.length - 1].isEmpty() ? 1 : 0));
    }
}
