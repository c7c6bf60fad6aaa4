package java.util.function;

public interface IntUnaryOperator {
    int applyAsInt(int value);

    default IntUnaryOperator compose(IntUnaryOperator before) { return before.andThen(this); }

    default IntUnaryOperator andThen(IntUnaryOperator after) {
        var self = this;
        return new IntUnaryOperator() {
            public int applyAsInt(int value) { return after.applyAsInt(self.applyAsInt(value)); }
        };
    }

    static IntUnaryOperator identity() {
        return new IntUnaryOperator() {
            public int applyAsInt(int value) { return value; }
        };
    }
}
