package java.util.stream;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;

/** An iterator that finds each element only when it is asked for. */
final class Source<T> implements Iterator<T> {
    interface Advance<T> {
        /** Gives the sink at most one element, and says whether there may be more. */
        boolean into(Consumer<T> sink);
    }

    private final Advance<T> advance;
    private final Consumer<T> sink = this::keep;
    private T next;
    private boolean isReady;
    private boolean hasEnded;

    Source(Advance<T> advance) { this.advance = advance; }

    static <T> Stage<T> stream(Advance<T> advance) {
        Source<T> source = new Source<>(advance);
        return new Stage<>(() -> source, Stage.UNKNOWN_SIZE);
    }

    /** Gives an element to the sink if it is wanted, and says whether it was. */
    static <T> boolean offer(Consumer<T> sink, T element, boolean wanted) {
        if (wanted) sink.accept(element);
        return wanted;
    }

    private void keep(T element) {
        next = element;
        isReady = true;
    }

    public boolean hasNext() {
        while (!isReady && !hasEnded) hasEnded = !advance.into(sink);
        return isReady;
    }

    public T next() {
        if (!hasNext()) throw new NoSuchElementException();
        isReady = false;
        return next;
    }
}
