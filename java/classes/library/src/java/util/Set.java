package java.util;

/** The sets of {@code of}, whose order is unspecified, keep that of the arguments. */
public interface Set<E> extends Collection<E> {
    static <E> Set<E> copyOf(Collection<? extends E> elements) { return ofEach(new LinkedHashSet<E>(elements).toArray()); }

    @SafeVarargs
    static <E> Set<E> of(E... elements) {
        Set<E> set = new LinkedHashSet<>();
        for (E element : elements) {
            if (!set.add(Objects.requireNonNull(element))) throw new IllegalArgumentException("duplicate element: " + element);
        }
        return new Unmodifiable.OfSet<>(set, true);
    }

    @SuppressWarnings("unchecked")
    private static <E> Set<E> ofEach(Object... elements) { return of((E[]) elements); }

    static <E> Set<E> of() { return ofEach(); }
    static <E> Set<E> of(E a) { return ofEach(a); }
    static <E> Set<E> of(E a, E b) { return ofEach(a, b); }
    static <E> Set<E> of(E a, E b, E c) { return ofEach(a, b, c); }
    static <E> Set<E> of(E a, E b, E c, E d) { return ofEach(a, b, c, d); }
    static <E> Set<E> of(E a, E b, E c, E d, E e) { return ofEach(a, b, c, d, e); }
    static <E> Set<E> of(E a, E b, E c, E d, E e, E f) { return ofEach(a, b, c, d, e, f); }
    static <E> Set<E> of(E a, E b, E c, E d, E e, E f, E g) { return ofEach(a, b, c, d, e, f, g); }
    static <E> Set<E> of(E a, E b, E c, E d, E e, E f, E g, E h) { return ofEach(a, b, c, d, e, f, g, h); }
    static <E> Set<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i) { return ofEach(a, b, c, d, e, f, g, h, i); }
    static <E> Set<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i, E j) { return ofEach(a, b, c, d, e, f, g, h, i, j); }
}
