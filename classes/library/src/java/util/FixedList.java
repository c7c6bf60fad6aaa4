package java.util;

/** A list over an array: that of {@code Arrays.asList}, or the read-only one of {@code List.of}. */
final class FixedList<E> extends AbstractList<E> implements RandomAccess {
    private final Object[] elements;
    private final boolean writable;

    FixedList(Object[] elements, boolean writable) {
        this.elements = elements;
        this.writable = writable;
    }

    static <E> List<E> of(Object... elements) {
        for (Object element : elements) Objects.requireNonNull(element);
        return new FixedList<>(elements, false);
    }

    public int size() { return elements.length; }

    @SuppressWarnings("unchecked")
    public E get(int index) { return (E) elements[index]; }

    public E set(int index, E element) {
        if (!writable) throw new UnsupportedOperationException();
        E old = get(index);
        elements[index] = element;
        return old;
    }
}
