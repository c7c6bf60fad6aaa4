/** A subclass is loaded beneath many frames that inlined its parent's method, each with longs, doubles and a lock live. */
public class LateSubclass {
    static class Rate { double of(long amount) { return amount * 0.5; } }

    static class Steep extends Rate { @Override double of(long amount) { return amount * 4.0; } }

    interface Fee { long due(); }

    static class Flat implements Fee { public long due() { return 3; } }

    static class Raised implements Fee { public long due() { return 1L << 33; } }

    /** Returns Object, so that verifying its caller loads neither class. */
    static class Late {
        static Object rate() { return new Steep(); }

        static Object fee() { return new Raised(); }
    }

    static Rate rate = new Rate();
    static Fee fee = new Flat();

    static long bottom(int round) {
        if (round == 60) rate = (Rate) Late.rate();
        if (round == 120) {
            fee = (Fee) Late.fee();
            throw new IllegalStateException();
        }
        return round;
    }

    static double inner(int depth, long amount, int round) {
        Object own = new Object();
        synchronized (own) {
            return rate.of(amount) + (depth == 0 ? bottom(round) : outer(depth - 1, amount + 1, round)) + rate.of(depth);
        }
    }

    static double outer(int depth, long amount, int round) {
        long before = fee.due() << 8;
        float part = depth / 4f;
        try {
            return before + inner(depth, amount, round) + part + fee.due();
        } catch (IllegalStateException e) {
            if (depth < 4) throw e;
            return before - fee.due() - part;
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 130; round++) {
            long value = (long) outer(7, 1L << 34, round);
            if (round % 60 < 2) System.out.println(round + ": " + value);
            sum += value;
        }
        System.out.println(sum);
    }
}
