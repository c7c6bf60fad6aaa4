package java.util;

/** A list over an array: that of {@code Arrays.asList}, or the one behind {@code List.of}. */
class FixedList<E> extends AbstractList<E> implements RandomAccess {
    private final Object[] elements;

    FixedList(Object[] elements) { this.elements = elements; }

    static <E> List<E> of(Object... elements) {
        for (Object element : elements) Objects.requireNonNull(element);
        FixedList<E> list = new FixedList<>(elements) {
            /** The JDK keeps one or two elements in no array. */
            public E get(int index) {
                if ((index < 0 || index >= size()) && (size() == 1 || size() == 2)) {
                    throw new IndexOutOfBoundsException("Index: " + index + " Size: " + size());
                }
                return super.get(index);
            }
        };
        return new Unmodifiable.OfList<>(list, true);
    }

    public int size() { return elements.length; }

    @SuppressWarnings("unchecked")
    public E get(int index) { return (E) elements[index]; }

    public E set(int index, E element) {
        E old = get(index);
        elements[index] = element;
        return old;
    }
}
