package java.util;

import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class BitSet {
    private long[] words;

    public BitSet() { this(64); }
    public BitSet(int bits) { words = new long[(bits + 63) / 64]; }

    private static int index(int bit) {
        if (bit < 0) throw new IndexOutOfBoundsException("bitIndex < 0: " + bit);
        return bit >> 6;
    }

    private long word(int index) { return index < words.length ? words[index] : 0; }

    public void flip(int bit) {
        if (index(bit) >= words.length) words = Arrays.copyOf(words, Math.max(2 * words.length, index(bit) + 1));
        words[bit >> 6] ^= 1L << bit;
    }

    public void set(int bit, boolean value) {
        if (get(bit) != value) flip(bit);
    }

    public void set(int start, int end, boolean value) {
        for (int bit = start; bit < end; bit++) set(bit, value);
    }

    public int nextSetBit(int from) {
        for (int i = index(from); i < words.length; i++) {
            long rest = words[i] & (i == from >> 6 ? -1L << from : -1);
            if (rest != 0) return 64 * i + Long.numberOfTrailingZeros(rest);
        }
        return -1;
    }

    public int nextClearBit(int from) {
        while (get(from)) from++;
        return from;
    }

    public int length() {
        int used = words.length;
        while (used > 0 && words[used - 1] == 0) used--;
        return used == 0 ? 0 : 64 * used - Long.numberOfLeadingZeros(words[used - 1]);
    }

    private void combine(BitSet other, LongBinaryOperator operator) {
        words = Arrays.copyOf(words, Math.max(words.length, other.words.length));
        for (int i = 0; i < words.length; i++) words[i] = operator.applyAsLong(words[i], other.word(i));
    }

    public Object clone() {
        BitSet copy = new BitSet(0);
        copy.or(this);
        return copy;
    }

    public int hashCode() {
        long hash = 1234;
        for (int i = 0; i < words.length; i++) hash ^= words[i] * (i + 1);
        return Long.hashCode(hash);
    }

    public boolean get(int bit) { return (word(index(bit)) >> bit & 1) != 0; }
    public void set(int bit) { set(bit, true); }
    public void set(int start, int end) { set(start, end, true); }
    public void clear(int bit) { set(bit, false); }
    public void clear(int start, int end) { set(start, end, false); }
    public void clear() { Arrays.fill(words, 0); }
    public void and(BitSet other) { combine(other, (a, b) -> a & b); }
    public void andNot(BitSet other) { combine(other, (a, b) -> a & ~b); }
    public void or(BitSet other) { combine(other, (a, b) -> a | b); }
    public void xor(BitSet other) { combine(other, (a, b) -> a ^ b); }
    public boolean isEmpty() { return length() == 0; }
    public int size() { return 64 * words.length; }
    public int cardinality() { return Arrays.stream(words).mapToInt(Long::bitCount).sum(); }
    public IntStream stream() { return IntStream.iterate(nextSetBit(0), bit -> bit >= 0, bit -> nextSetBit(bit + 1)); }
    public long[] toLongArray() { return Arrays.copyOf(words, (length() + 63) / 64); }
    public boolean equals(Object other) { return other instanceof BitSet set && Arrays.equals(toLongArray(), set.toLongArray()); }
    public String toString() { return stream().mapToObj(Integer::toString).collect(Collectors.joining(", ", "{", "}")); }
}
