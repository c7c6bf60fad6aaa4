package java.lang;

import java.util.function.Supplier;

public class ThreadLocal<T> {
    /** A link in a thread's list of values. */
    static final class Binding {
        ThreadLocal<?> key;
        Object value;
        boolean present;
        Binding next;
    }

    protected T initialValue() { return null; }

    public static <S> ThreadLocal<S> withInitial(Supplier<? extends S> supplier) {
        return new ThreadLocal<S>() {
            protected S initialValue() { return supplier.get(); }
        };
    }

    private Binding binding() {
        Thread thread = Thread.currentThread();
        for (Binding known = thread.locals; known != null; known = known.next) {
            if (known.key == this) return known;
        }
        Binding fresh = new Binding();
        fresh.key = this;
        fresh.next = thread.locals;
        return thread.locals = fresh;
    }

    private Binding bind(Object value, boolean present) {
        Binding binding = binding();
        binding.value = value;
        binding.present = present;
        return binding;
    }

    @SuppressWarnings("unchecked")
    public T get() {
        Binding binding = binding();
        return (T) (binding.present ? binding : bind(initialValue(), true)).value;
    }

    public void set(T value) { bind(value, true); }
    public void remove() { bind(null, false); }
}
