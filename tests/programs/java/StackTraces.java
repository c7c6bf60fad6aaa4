import java.util.function.IntUnaryOperator;

/** Stack traces with lines, through inlined frames, constructors, initializers and lambdas, and with causes. */
public class StackTraces {
    static class Custom extends RuntimeException {
        Custom(String message, Throwable cause) { super(message, cause); }
    }

    static class Early { static final Throwable WHERE = new Throwable("initializer"); }

    final int value;

    StackTraces(int divisor) {
        value = inner(divisor);
    }

    static int inner(int divisor) {
        return 1000 / divisor;
    }

    static int outer(int divisor) {
        try {
            return new StackTraces(divisor).value;
        } catch (ArithmeticException e) {
            Custom custom = new Custom("outer failed", e);
            custom.addSuppressed(new Error("aside"));
            throw custom;
        }
    }

    static int recurse(int depth, int divisor) {
        if (depth == 0) return outer(divisor);
        return recurse(depth - 1, divisor) + 1;
    }

    public static void main(String[] args) {
        IntUnaryOperator entry = divisor -> recurse(2, divisor);
        int sum = 0;
        for (int i = 0; i <= 400; i++) {
            try {
                sum += entry.applyAsInt(i % 400);
            } catch (Custom e) {
                e.printStackTrace(System.out);
            }
        }
        for (StackTraceElement frame : Early.WHERE.getStackTrace()) {
            System.out.println(frame.getClassName() + " " + frame.getMethodName() + " " + frame.getFileName() + " " + frame.getLineNumber());
        }
        System.out.println(sum);
    }
}
