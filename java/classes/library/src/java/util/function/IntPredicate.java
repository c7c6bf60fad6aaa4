package java.util.function;

public interface IntPredicate {
    boolean test(int value);

    default IntPredicate and(IntPredicate other) {
        var self = this;
        return new IntPredicate() {
            public boolean test(int value) { return self.test(value) && other.test(value); }
        };
    }

    default IntPredicate or(IntPredicate other) {
        var self = this;
        return new IntPredicate() {
            public boolean test(int value) { return self.test(value) || other.test(value); }
        };
    }

    default IntPredicate negate() {
        var self = this;
        return new IntPredicate() {
            public boolean test(int value) { return !self.test(value); }
        };
    }
}
