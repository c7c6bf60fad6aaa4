package java.util.function;

public interface BiFunction<T, U, R> {
    R apply(T a, U b);

    default <V> BiFunction<T, U, V> andThen(Function<? super R, ? extends V> after) {
        var self = this;
        return new BiFunction<>() {
            public V apply(T a, U b) { return after.apply(self.apply(a, b)); }
        };
    }
}
