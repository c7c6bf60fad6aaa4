package java.util.function;

public interface LongUnaryOperator {
    long applyAsLong(long value);

    default LongUnaryOperator compose(LongUnaryOperator before) { return before.andThen(this); }

    default LongUnaryOperator andThen(LongUnaryOperator after) {
        var self = this;
        return new LongUnaryOperator() {
            public long applyAsLong(long value) { return after.applyAsLong(self.applyAsLong(value)); }
        };
    }

    static LongUnaryOperator identity() {
        return new LongUnaryOperator() {
            public long applyAsLong(long value) { return value; }
        };
    }
}
