package java.lang;

import java.io.Serializable;

/** Text that grows. String concatenation runs on it. */
public final class StringBuilder implements Serializable, Comparable<StringBuilder>, CharSequence, Appendable {
    private char[] value;
    private int count;

    public StringBuilder() { value = new char[48]; }
    public StringBuilder(int capacity) { value = new char[capacity]; }
    public StringBuilder(CharSequence text) { this(text.toString()); }

    public StringBuilder(String text) {
        this(text.length() + 16);
        append(text);
    }

    public int length() { return count; }
    public String toString() { return new String(value, 0, count); }
    public int compareTo(StringBuilder other) { return toString().compareTo(other.toString()); }

    public void ensureCapacity(int capacity) {
        if (capacity <= value.length) return;
        char[] larger = new char[Math.max(capacity, value.length * 2 + 2)];
        System.arraycopy(value, 0, larger, 0, count);
        value = larger;
    }

    public void setLength(int length) {
        if (length < 0) throw new StringIndexOutOfBoundsException(length);
        while (count < length) append('\0');
        count = length;
    }

    public StringBuilder append(char c) {
        if (count == value.length) ensureCapacity(count + 1);
        value[count++] = c;
        return this;
    }

    public StringBuilder append(char[] text, int start, int length) {
        if (count + length > value.length) ensureCapacity(count + length);
        System.arraycopy(text, start, value, count, length);
        count += length;
        return this;
    }

    public StringBuilder append(String text) {
        char[] chars = (text == null ? "null" : text).value;
        return append(chars, 0, chars.length);
    }

    public StringBuilder append(int number) {
        ensureCapacity(count + 11);
        if (number < 0) value[count++] = '-';
        // Negative, because the least int has no positive twin.
        int rest = number < 0 ? number : -number;
        for (int shorter = rest; shorter <= -10; shorter /= 10) count++;
        int at = count++;
        do {
            value[at--] = (char) ('0' - rest % 10);
            rest /= 10;
        } while (rest != 0);
        return this;
    }

    public StringBuilder append(long number) {
        return number == (int) number ? append((int) number) : append(Long.toString(number, 10));
    }

    public StringBuilder append(Object object) { return append(String.valueOf(object)); }
    public StringBuilder append(CharSequence text) { return append(String.valueOf(text)); }
    public StringBuilder append(CharSequence text, int start, int end) { return append(String.valueOf(text).substring(start, end)); }
    public StringBuilder append(StringBuffer text) { return append(String.valueOf(text)); }
    public StringBuilder append(char[] text) { return append(text, 0, text.length); }
    public StringBuilder append(boolean truth) { return append(String.valueOf(truth)); }
    public StringBuilder append(float number) { return append(Float.toString(number)); }
    public StringBuilder append(double number) { return append(Double.toString(number)); }
    public StringBuilder appendCodePoint(int c) { return c >>> 16 == 0 ? append((char) c) : append(Character.toChars(c)); }

    public char charAt(int index) { return value[checked(index)]; }
    public void setCharAt(int index, char c) { value[checked(index)] = c; }
    public StringBuilder deleteCharAt(int index) { return replace(checked(index), index + 1, ""); }
    public StringBuilder delete(int start, int end) { return replace(start, end, ""); }

    private int checked(int index) {
        if (index < 0 || index >= count) throw new StringIndexOutOfBoundsException("index " + index + ", length " + count);
        return index;
    }

    private void checkRange(int start, int end) {
        if (start < 0 || start > end || end > count) {
            throw new StringIndexOutOfBoundsException("start " + start + ", end " + end + ", length " + count);
        }
    }

    public StringBuilder replace(int start, int end, String text) {
        if (end > count) end = count;
        checkRange(start, end);
        int growth = text.length() - (end - start);
        ensureCapacity(count + growth);
        System.arraycopy(value, end, value, end + growth, count - end);
        System.arraycopy(text.value, 0, value, start, text.length());
        count += growth;
        return this;
    }

    public StringBuilder insert(int at, String text) {
        if (at < 0 || at > count) throw new StringIndexOutOfBoundsException("offset " + at + ", length " + count);
        return replace(at, at, text == null ? "null" : text);
    }

    public StringBuilder insert(int at, Object object) { return insert(at, String.valueOf(object)); }
    public StringBuilder insert(int at, CharSequence text) { return insert(at, String.valueOf(text)); }
    public StringBuilder insert(int at, char[] text) { return insert(at, String.valueOf(text)); }
    public StringBuilder insert(int at, boolean truth) { return insert(at, String.valueOf(truth)); }
    public StringBuilder insert(int at, char c) { return insert(at, String.valueOf(c)); }
    public StringBuilder insert(int at, int number) { return insert(at, String.valueOf(number)); }
    public StringBuilder insert(int at, long number) { return insert(at, String.valueOf(number)); }
    public StringBuilder insert(int at, float number) { return insert(at, String.valueOf(number)); }
    public StringBuilder insert(int at, double number) { return insert(at, String.valueOf(number)); }

    public StringBuilder reverse() {
        for (int low = 0, high = count - 1; low < high; low++, high--) swap(low, high);
        for (int i = 0; i < count - 1; i++) {
            if (value[i] >= 0xdc00 && value[i] <= 0xdfff && Character.isHighSurrogate(value[i + 1])) swap(i, ++i);
        }
        return this;
    }

    private void swap(int a, int b) {
        char kept = value[a];
        value[a] = value[b];
        value[b] = kept;
    }

    public int indexOf(String part) { return toString().indexOf(part); }
    public int indexOf(String part, int from) { return toString().indexOf(part, from); }
    public int lastIndexOf(String part) { return toString().lastIndexOf(part); }
    public int lastIndexOf(String part, int from) { return toString().lastIndexOf(part, from); }
    public int codePointAt(int index) { return Character.codePointAt(this, index); }
    public void getChars(int start, int end, char[] target, int at) { substring(start, end).getChars(0, end - start, target, at); }
    public void trimToSize() { value = toString().value.clone(); }
    public CharSequence subSequence(int start, int end) { return substring(start, end); }
    public String substring(int start) { return substring(start, count); }

    public String substring(int start, int end) {
        checkRange(start, end);
        return new String(value, start, end - start);
    }
}
