package java.util.concurrent.atomic;

import java.io.Serializable;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

public class AtomicReference<V> implements Serializable {
    /** Guards the value, as the object's own monitor belongs to its users. */
    private final Object lock = new Object();
    private volatile V value;

    public AtomicReference() {}
    public AtomicReference(V value) { this.value = value; }

    public final V get() { return value; }
    public final void set(V next) { getAndSet(next); }
    public String toString() { return String.valueOf(value); }

    public final V getAndSet(V next) {
        synchronized (lock) {
            V old = value;
            value = next;
            return old;
        }
    }

    public final boolean compareAndSet(V expected, V next) {
        synchronized (lock) {
            if (value != expected) return false;
            value = next;
            return true;
        }
    }

    public final V updateAndGet(UnaryOperator<V> change) {
        while (true) {
            V old = value;
            V next = change.apply(old);
            if (compareAndSet(old, next)) return next;
        }
    }

    public final V getAndUpdate(UnaryOperator<V> change) {
        while (true) {
            V old = value;
            V next = change.apply(old);
            if (compareAndSet(old, next)) return old;
        }
    }

    public final V accumulateAndGet(V operand, BinaryOperator<V> combine) {
        while (true) {
            V old = value;
            V next = combine.apply(old, operand);
            if (compareAndSet(old, next)) return next;
        }
    }
}
