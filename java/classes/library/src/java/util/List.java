package java.util;

import java.util.function.UnaryOperator;

public interface List<E> extends Collection<E> {
    E get(int index);
    E set(int index, E element);
    void add(int index, E element);
    boolean addAll(int index, Collection<? extends E> others);
    E remove(int index);
    int indexOf(Object element);
    int lastIndexOf(Object element);
    ListIterator<E> listIterator();
    ListIterator<E> listIterator(int index);
    List<E> subList(int start, int end);

    @SuppressWarnings("unchecked")
    default void sort(Comparator<? super E> order) {
        E[] sorted = (E[]) toArray();
        Arrays.sort(sorted, order);
        for (int i = 0; i < sorted.length; i++) set(i, sorted[i]);
    }

    default void replaceAll(UnaryOperator<E> change) {
        for (int i = 0; i < size(); i++) set(i, change.apply(get(i)));
    }

    static <E> List<E> copyOf(Collection<? extends E> elements) { return FixedList.of(elements.toArray()); }

    @SafeVarargs
    @SuppressWarnings("varargs")
    static <E> List<E> of(E... elements) { return FixedList.of(Arrays.copyOf(elements, elements.length, Object[].class)); }

    static <E> List<E> of() { return FixedList.of(); }
    static <E> List<E> of(E a) { return FixedList.of(new Object[] {a}); }
    static <E> List<E> of(E a, E b) { return FixedList.of(a, b); }
    static <E> List<E> of(E a, E b, E c) { return FixedList.of(a, b, c); }
    static <E> List<E> of(E a, E b, E c, E d) { return FixedList.of(a, b, c, d); }
    static <E> List<E> of(E a, E b, E c, E d, E e) { return FixedList.of(a, b, c, d, e); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f) { return FixedList.of(a, b, c, d, e, f); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g) { return FixedList.of(a, b, c, d, e, f, g); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h) { return FixedList.of(a, b, c, d, e, f, g, h); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i) { return FixedList.of(a, b, c, d, e, f, g, h, i); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i, E j) { return FixedList.of(a, b, c, d, e, f, g, h, i, j); }
}
