package java.util;

import java.io.Serializable;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The 48-bit linear congruential generator that the Java specification fixes. */
public class Random implements Serializable {
    private static final long MULTIPLIER = 0x5deece66dL;

    private long state;
    private double spareGaussian;

    public Random() { this(System.nanoTime()); }
    public Random(long seed) { setSeed(seed); }

    public synchronized void setSeed(long seed) {
        state = seed ^ MULTIPLIER;
        spareGaussian = Double.NaN;
    }

    protected synchronized int next(int bits) {
        state = state * MULTIPLIER + 11;
        return (int) (state << 16 >>> 64 - bits);
    }

    public int nextInt() { return next(32); }
    public long nextLong() { return ((long) next(32) << 32) + next(32); }
    public boolean nextBoolean() { return next(1) == 1; }
    public float nextFloat() { return next(24) * 0x1p-24f; }
    public double nextDouble() { return (((long) next(26) << 27) + next(27)) * 0x1p-53; }

    public int nextInt(int bound) {
        if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
        int draw = next(31);
        if ((bound & bound - 1) == 0) return (int) ((long) draw * bound >> 31);
        while (incomplete(draw, bound)) draw = next(31);
        return draw % bound;
    }

    public int nextInt(int origin, int bound) {
        if (origin >= bound) throw new IllegalArgumentException("bound must be greater than origin");
        int span = bound - origin;
        int draw = nextInt();
        if ((span & span - 1) == 0) return origin + (draw & span - 1);
        while (span < 0 ? draw < origin || draw >= bound : incomplete(draw >>> 1, span)) draw = nextInt();
        return span < 0 ? draw : origin + (draw >>> 1) % span;
    }

    /** Whether a draw lies in the last, partial run of remainders, which would favour the small ones. */
    private static boolean incomplete(int draw, int span) { return draw - draw % span > Integer.MAX_VALUE - (span - 1); }

    public void nextBytes(byte[] bytes) {
        for (int i = 0, draw = 0; i < bytes.length; i++) {
            draw = i % 4 == 0 ? nextInt() : draw >> 8;
            bytes[i] = (byte) draw;
        }
    }

    /** Marsaglia's polar method, which gives two values at a time. */
    public synchronized double nextGaussian() {
        double result = spareGaussian;
        spareGaussian = Double.NaN;
        while (result != result) {
            double x = 2 * nextDouble() - 1;
            double y = 2 * nextDouble() - 1;
            double square = x * x + y * y;
            if (square == 0 || square >= 1) continue;
            double scale = Math.sqrt(-2 * Math.log(square) / square);
            result = x * scale;
            spareGaussian = y * scale;
        }
        return result;
    }

    public double nextDouble(double bound) { return nextDouble(0, bound); }
    public double nextDouble(double origin, double bound) { return Math.min(nextDouble() * (bound - origin) + origin, Math.nextDown(bound)); }
    public IntStream ints() { return IntStream.generate(this::nextInt); }
    public IntStream ints(long count) { return ints().limit(count); }
    public DoubleStream doubles() { return DoubleStream.generate(this::nextDouble); }
    public DoubleStream doubles(long count) { return doubles().limit(count); }
}
