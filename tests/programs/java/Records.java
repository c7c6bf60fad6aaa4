/** The generated methods of records, and patterns over a sealed interface. */
public class Records {
    sealed interface Expression permits Literal, Sum, Negation {}

    record Literal(long value) implements Expression {}

    record Sum(Expression left, Expression right) implements Expression {}

    record Negation(Expression operand) implements Expression {}

    record Every(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text) {}

    record Nothing() {}

    record Range<T extends Comparable<T>>(T low, T high) {
        Range {
            if (low.compareTo(high) > 0) throw new IllegalArgumentException(low + " > " + high);
        }
    }

    static long evaluate(Expression e) {
        if (e instanceof Literal literal) return literal.value();
        if (e instanceof Sum sum) return evaluate(sum.left()) + evaluate(sum.right());
        return -evaluate(((Negation) e).operand());
    }

    static Every every(double d) { return new Every(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, 0.5f, d, null); }

    public static void main(String[] args) {
        Expression fixed = new Sum(new Literal(1), new Literal(2));
        long total = 0;
        for (int i = 0; i < 350; i++) {
            Expression e = new Sum(new Literal(1), i < 320 ? new Literal(i & 3) : new Negation(fixed));
            total = total * 3 + evaluate(e) + (e.equals(fixed) ? 100 : 0);
        }
        System.out.println(total + " " + new Negation(fixed) + " " + new Nothing() + " " + every(-0.0));
        System.out.println(every(Double.NaN).equals(every(Double.NaN)) + " " + every(0.0).equals(every(-0.0)) + " "
            + (every(1).hashCode() == every(1).hashCode()) + " " + fixed.equals(null));
        try {
            System.out.println(new Range<>("a", "b"));
            System.out.println(new Range<>(2, 1));
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
