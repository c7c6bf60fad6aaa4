package java.util.concurrent.atomic;

import java.io.Serializable;

public class AtomicBoolean implements Serializable {
    /** Guards the value, as the object's own monitor belongs to its users. */
    private final Object lock = new Object();
    private volatile boolean value;

    public AtomicBoolean() {}
    public AtomicBoolean(boolean value) { this.value = value; }

    public final boolean get() { return value; }
    public final void set(boolean next) { getAndSet(next); }
    public String toString() { return String.valueOf(value); }

    public final boolean getAndSet(boolean next) {
        synchronized (lock) {
            boolean old = value;
            value = next;
            return old;
        }
    }

    public final boolean compareAndSet(boolean expected, boolean next) {
        synchronized (lock) {
            if (value != expected) return false;
            value = next;
            return true;
        }
    }
}
