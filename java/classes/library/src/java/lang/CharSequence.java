package java.lang;

import java.util.stream.IntStream;

public interface CharSequence {
    int length();
    char charAt(int index);
    CharSequence subSequence(int start, int end);
    String toString();
    default boolean isEmpty() { return length() == 0; }

    default IntStream chars() { return IntStream.range(0, length()).map(this::charAt); }

    default IntStream codePoints() {
        IntStream starts = IntStream.iterate(0, at -> at < length(), at -> at + Character.charCount(Character.codePointAt(this, at)));
        return starts.map(at -> Character.codePointAt(this, at));
    }

    static int compare(CharSequence a, CharSequence b) { return a.toString().compareTo(b.toString()); }
}
