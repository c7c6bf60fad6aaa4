package java.util;

/** Walks a list towards its start. */
final class Backwards<E> implements Iterator<E> {
    private final ListIterator<E> cursor;

    Backwards(ListIterator<E> cursor) { this.cursor = cursor; }

    public boolean hasNext() { return cursor.hasPrevious(); }
    public E next() { return cursor.previous(); }
    public void remove() { cursor.remove(); }
}
