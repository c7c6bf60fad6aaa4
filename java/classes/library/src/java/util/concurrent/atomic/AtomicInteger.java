package java.util.concurrent.atomic;

import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

public class AtomicInteger extends Number {
    /** Guards the value, as the object's own monitor belongs to its users. */
    private final Object lock = new Object();
    private volatile int value;

    public AtomicInteger() {}
    public AtomicInteger(int value) { this.value = value; }

    public final int get() { return value; }
    public final void set(int next) { getAndSet(next); }
    public String toString() { return String.valueOf(value); }

    public final int getAndSet(int next) {
        synchronized (lock) {
            int old = value;
            value = next;
            return old;
        }
    }

    public final boolean compareAndSet(int expected, int next) {
        synchronized (lock) {
            if (value != expected) return false;
            value = next;
            return true;
        }
    }

    public final int updateAndGet(IntUnaryOperator change) {
        while (true) {
            int old = value;
            int next = change.applyAsInt(old);
            if (compareAndSet(old, next)) return next;
        }
    }

    public final int getAndUpdate(IntUnaryOperator change) {
        while (true) {
            int old = value;
            int next = change.applyAsInt(old);
            if (compareAndSet(old, next)) return old;
        }
    }

    public final int accumulateAndGet(int operand, IntBinaryOperator combine) {
        while (true) {
            int old = value;
            int next = combine.applyAsInt(old, operand);
            if (compareAndSet(old, next)) return next;
        }
    }

    public final int addAndGet(int amount) {
        synchronized (lock) {
            return value += amount;
        }
    }

    public final int getAndAdd(int amount) { return addAndGet(amount) - amount; }
    public final int incrementAndGet() { return addAndGet(1); }
    public final int decrementAndGet() { return addAndGet(-1); }
    public final int getAndIncrement() { return getAndAdd(1); }
    public final int getAndDecrement() { return getAndAdd(-1); }
    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
}
