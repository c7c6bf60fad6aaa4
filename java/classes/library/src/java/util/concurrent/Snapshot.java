package java.util.concurrent;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Walks a copy, and removes from the original. */
final class Snapshot<E> implements Iterator<E> {
    private final Iterator<E> copy;
    private final Consumer<E> remover;
    private E last;

    Snapshot(List<E> copy, Consumer<E> remover) {
        this.copy = copy.iterator();
        this.remover = remover;
    }

    public boolean hasNext() { return copy.hasNext(); }
    public E next() { return last = copy.next(); }
    public void remove() { remover.accept(last); }
}
