package java.util;

import java.util.function.IntConsumer;
import java.util.function.Supplier;

public final class OptionalInt {
    private final Optional<Integer> box;

    /** Public for the sake of {@code java.util.stream}. */
    public OptionalInt(Optional<Integer> box) { this.box = box; }

    public static OptionalInt empty() { return new OptionalInt(Optional.empty()); }
    public static OptionalInt of(int value) { return new OptionalInt(Optional.of(value)); }
    public boolean isPresent() { return box.isPresent(); }
    public boolean isEmpty() { return box.isEmpty(); }
    public int getAsInt() { return box.get(); }
    public int orElse(int otherwise) { return box.orElse(otherwise); }
    public int orElseThrow() { return box.get(); }
    public <X extends Throwable> int orElseThrow(Supplier<? extends X> failure) throws X { return box.orElseThrow(failure); }
    public void ifPresent(IntConsumer action) { box.ifPresent(action::accept); }
    public boolean equals(Object other) { return other instanceof OptionalInt optional && box.equals(optional.box); }
    public int hashCode() { return box.hashCode(); }
    public String toString() { return box.toString().replace("Optional", "OptionalInt"); }
}
