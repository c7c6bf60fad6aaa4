package java.util.function;

public interface Function<T, R> {
    R apply(T value);

    default <V> Function<T, V> andThen(Function<? super R, ? extends V> after) {
        var self = this;
        return new Function<>() {
            public V apply(T value) { return after.apply(self.apply(value)); }
        };
    }

    default <V> Function<V, R> compose(Function<? super V, ? extends T> before) {
        var self = this;
        return new Function<>() {
            public R apply(V value) { return self.apply(before.apply(value)); }
        };
    }

    static <T> Function<T, T> identity() { return UnaryOperator.identity(); }
}
