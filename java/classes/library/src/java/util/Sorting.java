package java.util;

/** A stable merge sort of objects, and a heap sort to which every primitive type reduces. */
final class Sorting {
    private Sorting() {}

    @SuppressWarnings("unchecked")
    static <T> int compare(Comparator<? super T> order, T a, T b) {
        return order == null ? ((Comparable<T>) a).compareTo(b) : order.compare(a, b);
    }

    static <T> void sort(T[] array, T[] spare, int start, int end, Comparator<? super T> order) {
        if (end - start < 2) return;
        int middle = start + end >>> 1;
        sort(array, spare, start, middle, order);
        sort(array, spare, middle, end, order);
        System.arraycopy(array, start, spare, start, middle - start);
        for (int left = start, right = middle, at = start; left < middle; at++) {
            array[at] = right < end && compare(order, array[right], spare[left]) < 0 ? array[right++] : spare[left++];
        }
    }

    static void sort(long[] keys) {
        for (int i = keys.length / 2 - 1; i >= 0; i--) sink(keys, i, keys.length, keys[i]);
        for (int end = keys.length - 1; end > 0; end--) {
            long last = keys[end];
            keys[end] = keys[0];
            sink(keys, 0, end, last);
        }
    }

    private static void sink(long[] keys, int at, int end, long key) {
        for (int child; (child = 2 * at + 1) < end; at = child) {
            if (child + 1 < end && keys[child] < keys[child + 1]) child++;
            if (key >= keys[child]) break;
            keys[at] = keys[child];
        }
        keys[at] = key;
    }

    /** Turns a double's bits into a key that sorts as {@code Double.compare} does, and back. */
    static long flip(long bits) { return bits ^ bits >> 63 >>> 1; }
}
