package java.util.concurrent.atomic;

import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

public class AtomicLong extends Number {
    /** Guards the value, as the object's own monitor belongs to its users. */
    private final Object lock = new Object();
    private volatile long value;

    public AtomicLong() {}
    public AtomicLong(long value) { this.value = value; }

    public final long get() { return value; }
    public final void set(long next) { getAndSet(next); }
    public String toString() { return String.valueOf(value); }

    public final long getAndSet(long next) {
        synchronized (lock) {
            long old = value;
            value = next;
            return old;
        }
    }

    public final boolean compareAndSet(long expected, long next) {
        synchronized (lock) {
            if (value != expected) return false;
            value = next;
            return true;
        }
    }

    public final long updateAndGet(LongUnaryOperator change) {
        while (true) {
            long old = value;
            long next = change.applyAsLong(old);
            if (compareAndSet(old, next)) return next;
        }
    }

    public final long getAndUpdate(LongUnaryOperator change) {
        while (true) {
            long old = value;
            long next = change.applyAsLong(old);
            if (compareAndSet(old, next)) return old;
        }
    }

    public final long accumulateAndGet(long operand, LongBinaryOperator combine) {
        while (true) {
            long old = value;
            long next = combine.applyAsLong(old, operand);
            if (compareAndSet(old, next)) return next;
        }
    }

    public final long addAndGet(long amount) {
        synchronized (lock) {
            return value += amount;
        }
    }

    public final long getAndAdd(long amount) { return addAndGet(amount) - amount; }
    public final long incrementAndGet() { return addAndGet(1); }
    public final long decrementAndGet() { return addAndGet(-1); }
    public final long getAndIncrement() { return getAndAdd(1); }
    public final long getAndDecrement() { return getAndAdd(-1); }
    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
}
