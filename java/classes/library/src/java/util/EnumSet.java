package java.util;

import java.io.Serializable;

public final class EnumSet<E extends Enum<E>> extends KeySet<E> implements Serializable {
    private final Class<E> type;

    private EnumSet(Class<E> type) {
        super(new EnumMap<E, Object>(type), true);
        this.type = type;
    }

    private EnumSet<E> with(List<E> elements) {
        addAll(elements);
        return this;
    }

    public static <E extends Enum<E>> EnumSet<E> noneOf(Class<E> type) { return new EnumSet<>(type); }
    public static <E extends Enum<E>> EnumSet<E> allOf(Class<E> type) { return noneOf(type).with(List.of(type.getEnumConstants())); }
    public static <E extends Enum<E>> EnumSet<E> of(E a) { return noneOf(a.getDeclaringClass()).with(List.of(a)); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b) { return of(a).with(List.of(b)); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c) { return of(a).with(List.of(b, c)); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d) { return of(a).with(List.of(b, c, d)); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d, E e) { return of(a).with(List.of(b, c, d, e)); }

    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <E extends Enum<E>> EnumSet<E> of(E first, E... rest) { return of(first).with(List.of(rest)); }

    public static <E extends Enum<E>> EnumSet<E> range(E first, E last) {
        if (first.compareTo(last) > 0) throw new IllegalArgumentException(first + " > " + last);
        return of(first).with(List.of(first.getDeclaringClass().getEnumConstants()).subList(first.ordinal(), last.ordinal() + 1));
    }

    public static <E extends Enum<E>> EnumSet<E> complementOf(EnumSet<E> others) {
        EnumSet<E> rest = allOf(others.type);
        rest.removeAll(others);
        return rest;
    }

    public EnumSet<E> clone() { return noneOf(type).with(List.copyOf(this)); }
    public static <E extends Enum<E>> EnumSet<E> copyOf(EnumSet<E> others) { return others.clone(); }

    public static <E extends Enum<E>> EnumSet<E> copyOf(Collection<E> others) {
        if (others instanceof EnumSet<E> set) return set.clone();
        if (others.isEmpty()) throw new IllegalArgumentException("Collection is empty");
        return of(others.iterator().next()).with(List.copyOf(others));
    }

    /** It gives the elements as they were when it was made. */
    public Iterator<E> iterator() {
        List<E> elements = new ArrayList<>();
        super.iterator().forEachRemaining(elements::add);
        Iterator<E> each = elements.iterator();
        return new Iterator<>() {
            private E last;

            public boolean hasNext() { return each.hasNext(); }
            public E next() { return last = each.next(); }

            public void remove() {
                each.remove();
                map.remove(last);
            }
        };
    }
}
