package java.util;

import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

public interface Comparator<T> {
    int compare(T a, T b);

    default Comparator<T> reversed() { return Collections.reverseOrder(this); }
    default <U extends Comparable<? super U>> Comparator<T> thenComparing(Function<? super T, ? extends U> key) { return thenComparing(key, null); }
    default <U> Comparator<T> thenComparing(Function<? super T, ? extends U> key, Comparator<? super U> order) { return thenComparing(comparing(key, order)); }
    static <T extends Comparable<? super T>> Comparator<T> naturalOrder() { return Collections.<T>reverseOrder().reversed(); }
    static <T extends Comparable<? super T>> Comparator<T> reverseOrder() { return Collections.reverseOrder(); }
    static <T, U extends Comparable<? super U>> Comparator<T> comparing(Function<? super T, ? extends U> key) { return comparing(key, null); }

    default Comparator<T> thenComparing(Comparator<? super T> second) {
        Comparator<T> first = this;
        return new Comparator<>() {
            public int compare(T a, T b) {
                int result = first.compare(a, b);
                return result != 0 ? result : second.compare(a, b);
            }
        };
    }

    static <T, U> Comparator<T> comparing(Function<? super T, ? extends U> key, Comparator<? super U> order) {
        return new Comparator<>() {
            public int compare(T a, T b) { return Sorting.<U>compare(order, key.apply(a), key.apply(b)); }
        };
    }

    default Comparator<T> thenComparingInt(ToIntFunction<? super T> key) { return thenComparing(comparingInt(key)); }

    static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {
        return new Comparator<>() {
            public int compare(T a, T b) { return Integer.compare(key.applyAsInt(a), key.applyAsInt(b)); }
        };
    }

    default Comparator<T> thenComparingLong(ToLongFunction<? super T> key) { return thenComparing(comparingLong(key)); }

    static <T> Comparator<T> comparingLong(ToLongFunction<? super T> key) {
        return new Comparator<>() {
            public int compare(T a, T b) { return Long.compare(key.applyAsLong(a), key.applyAsLong(b)); }
        };
    }

    default Comparator<T> thenComparingDouble(ToDoubleFunction<? super T> key) { return thenComparing(comparingDouble(key)); }

    static <T> Comparator<T> comparingDouble(ToDoubleFunction<? super T> key) {
        return new Comparator<>() {
            public int compare(T a, T b) { return Double.compare(key.applyAsDouble(a), key.applyAsDouble(b)); }
        };
    }

    static <T> Comparator<T> nullsFirst(Comparator<? super T> order) {
        return (a, b) -> a == null || b == null ? Boolean.compare(b == null, a == null) : order == null ? 0 : order.compare(a, b);
    }

    static <T> Comparator<T> nullsLast(Comparator<? super T> order) {
        return (a, b) -> a == null || b == null ? Boolean.compare(a == null, b == null) : order == null ? 0 : order.compare(a, b);
    }
}
