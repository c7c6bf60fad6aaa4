package java.util;

import java.util.function.DoubleConsumer;
import java.util.function.Supplier;

public final class OptionalDouble {
    private final Optional<Double> box;

    /** Public for the sake of {@code java.util.stream}. */
    public OptionalDouble(Optional<Double> box) { this.box = box; }

    public static OptionalDouble empty() { return new OptionalDouble(Optional.empty()); }
    public static OptionalDouble of(double value) { return new OptionalDouble(Optional.of(value)); }
    public boolean isPresent() { return box.isPresent(); }
    public boolean isEmpty() { return box.isEmpty(); }
    public double getAsDouble() { return box.get(); }
    public double orElse(double otherwise) { return box.orElse(otherwise); }
    public double orElseThrow() { return box.get(); }
    public <X extends Throwable> double orElseThrow(Supplier<? extends X> failure) throws X { return box.orElseThrow(failure); }
    public void ifPresent(DoubleConsumer action) { box.ifPresent(action::accept); }
    public boolean equals(Object other) { return other instanceof OptionalDouble optional && box.equals(optional.box); }
    public int hashCode() { return box.hashCode(); }
    public String toString() { return box.toString().replace("Optional", "OptionalDouble"); }
}
