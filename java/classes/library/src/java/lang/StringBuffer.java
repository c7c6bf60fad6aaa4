package java.lang;

import java.io.Serializable;

/** A {@code StringBuilder} behind a lock. */
public final class StringBuffer implements Serializable, Comparable<StringBuffer>, CharSequence, Appendable {
    private final StringBuilder text;

    public StringBuffer() { this(16); }
    public StringBuffer(int capacity) { text = new StringBuilder(capacity); }
    public StringBuffer(String start) { text = new StringBuilder(start); }
    public StringBuffer(CharSequence start) { text = new StringBuilder(start); }

    private StringBuffer after(StringBuilder change) { return this; }

    public synchronized int compareTo(StringBuffer other) { return text.compareTo(other.text); }
    public synchronized int length() { return text.length(); }
    public synchronized String toString() { return text.toString(); }
    public synchronized void ensureCapacity(int capacity) { text.ensureCapacity(capacity); }
    public synchronized void setLength(int length) { text.setLength(length); }
    public synchronized StringBuffer append(char c) { return after(text.append(c)); }
    public synchronized StringBuffer append(char[] part, int start, int length) { return after(text.append(part, start, length)); }
    public synchronized StringBuffer append(String part) { return after(text.append(part)); }
    public synchronized StringBuffer append(int number) { return after(text.append(number)); }
    public synchronized StringBuffer append(long number) { return after(text.append(number)); }
    public synchronized StringBuffer append(Object object) { return after(text.append(object)); }
    public synchronized StringBuffer append(CharSequence part) { return after(text.append(part)); }
    public synchronized StringBuffer append(CharSequence part, int start, int end) { return after(text.append(part, start, end)); }
    public synchronized StringBuffer append(StringBuffer part) { return after(text.append(part)); }
    public synchronized StringBuffer append(char[] part) { return after(text.append(part)); }
    public synchronized StringBuffer append(boolean truth) { return after(text.append(truth)); }
    public synchronized StringBuffer append(float number) { return after(text.append(number)); }
    public synchronized StringBuffer append(double number) { return after(text.append(number)); }
    public synchronized StringBuffer appendCodePoint(int c) { return after(text.appendCodePoint(c)); }
    public synchronized char charAt(int index) { return text.charAt(index); }
    public synchronized void setCharAt(int index, char c) { text.setCharAt(index, c); }
    public synchronized StringBuffer deleteCharAt(int index) { return after(text.deleteCharAt(index)); }
    public synchronized StringBuffer delete(int start, int end) { return after(text.delete(start, end)); }
    public synchronized StringBuffer replace(int start, int end, String part) { return after(text.replace(start, end, part)); }
    public synchronized StringBuffer insert(int at, String part) { return after(text.insert(at, part)); }
    public synchronized StringBuffer insert(int at, Object object) { return after(text.insert(at, object)); }
    public synchronized StringBuffer insert(int at, CharSequence part) { return after(text.insert(at, part)); }
    public synchronized StringBuffer insert(int at, char[] part) { return after(text.insert(at, part)); }
    public synchronized StringBuffer insert(int at, boolean truth) { return after(text.insert(at, truth)); }
    public synchronized StringBuffer insert(int at, char c) { return after(text.insert(at, c)); }
    public synchronized StringBuffer insert(int at, int number) { return after(text.insert(at, number)); }
    public synchronized StringBuffer insert(int at, long number) { return after(text.insert(at, number)); }
    public synchronized StringBuffer insert(int at, float number) { return after(text.insert(at, number)); }
    public synchronized StringBuffer insert(int at, double number) { return after(text.insert(at, number)); }
    public synchronized StringBuffer reverse() { return after(text.reverse()); }
    public synchronized int indexOf(String part) { return text.indexOf(part); }
    public synchronized int indexOf(String part, int from) { return text.indexOf(part, from); }
    public synchronized int lastIndexOf(String part) { return text.lastIndexOf(part); }
    public synchronized int lastIndexOf(String part, int from) { return text.lastIndexOf(part, from); }
    public synchronized int codePointAt(int index) { return text.codePointAt(index); }
    public synchronized void getChars(int start, int end, char[] target, int at) { text.getChars(start, end, target, at); }
    public synchronized void trimToSize() { text.trimToSize(); }
    public synchronized CharSequence subSequence(int start, int end) { return text.subSequence(start, end); }
    public synchronized String substring(int start) { return text.substring(start); }
    public synchronized String substring(int start, int end) { return text.substring(start, end); }
}
