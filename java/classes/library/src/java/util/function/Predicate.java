package java.util.function;

import java.util.Objects;

public interface Predicate<T> {
    boolean test(T value);

    default Predicate<T> and(Predicate<? super T> other) {
        var self = this;
        return new Predicate<>() {
            public boolean test(T value) { return self.test(value) && other.test(value); }
        };
    }

    default Predicate<T> or(Predicate<? super T> other) {
        var self = this;
        return new Predicate<>() {
            public boolean test(T value) { return self.test(value) || other.test(value); }
        };
    }

    default Predicate<T> negate() {
        var self = this;
        return new Predicate<>() {
            public boolean test(T value) { return !self.test(value); }
        };
    }

    static <T> Predicate<T> not(Predicate<T> target) { return target.negate(); }

    static <T> Predicate<T> isEqual(Object wanted) { return value -> Objects.equals(wanted, value); }
}
