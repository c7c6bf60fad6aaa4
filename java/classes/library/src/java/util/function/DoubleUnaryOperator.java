package java.util.function;

public interface DoubleUnaryOperator {
    double applyAsDouble(double value);

    default DoubleUnaryOperator compose(DoubleUnaryOperator before) { return before.andThen(this); }

    default DoubleUnaryOperator andThen(DoubleUnaryOperator after) {
        var self = this;
        return new DoubleUnaryOperator() {
            public double applyAsDouble(double value) { return after.applyAsDouble(self.applyAsDouble(value)); }
        };
    }

    static DoubleUnaryOperator identity() {
        return new DoubleUnaryOperator() {
            public double applyAsDouble(double value) { return value; }
        };
    }
}
