package java.util.function;

public interface BiPredicate<T, U> {
    boolean test(T a, U b);

    default BiPredicate<T, U> and(BiPredicate<? super T, ? super U> other) {
        var self = this;
        return new BiPredicate<>() {
            public boolean test(T a, U b) { return self.test(a, b) && other.test(a, b); }
        };
    }

    default BiPredicate<T, U> or(BiPredicate<? super T, ? super U> other) {
        var self = this;
        return new BiPredicate<>() {
            public boolean test(T a, U b) { return self.test(a, b) || other.test(a, b); }
        };
    }

    default BiPredicate<T, U> negate() {
        var self = this;
        return new BiPredicate<>() {
            public boolean test(T a, U b) { return !self.test(a, b); }
        };
    }
}
