package java.util.stream;

import java.util.Iterator;
import java.util.function.LongSupplier;

/** One stage of a pipeline, which one later operation may use. */
final class Stage<T> implements Stream<T> {
    static final LongSupplier UNKNOWN_SIZE = () -> -1;

    private final Iterable<T> elements;
    /** How many elements there are, if that is known without making them; otherwise negative. */
    final LongSupplier size;
    private Iterator<T> begun;
    private boolean isLinked;

    Stage(Iterable<T> elements, LongSupplier size) {
        this.elements = elements;
        this.size = size;
    }

    /** Claims a stream for an operation. */
    @SuppressWarnings("unchecked")
    static <T> Stage<T> link(Stream<? extends T> stream) {
        Stage<T> stage = (Stage<T>) stream;
        if (stage.isLinked) throw new IllegalStateException("stream has already been operated upon or closed");
        stage.isLinked = true;
        return stage;
    }

    /** The source is bound only when the first element is needed. */
    Iterator<T> cursor() { return begun != null ? begun : (begun = elements.iterator()); }

    Stage<T> sized(LongSupplier known) { return new Stage<>(elements, known); }

    public Iterator<T> iterator() {
        link(this);
        return new Source<>(sink -> cursor().hasNext() && Source.offer(sink, cursor().next(), true));
    }
}
