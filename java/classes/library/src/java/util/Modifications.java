package java.util;

import java.util.function.Consumer;

/** Counts a collection's structural changes, to fail fast where the JDK does. */
final class Modifications {
    private Modifications() {}

    /** Always 0 for one that allows changes at any time. */
    static int of(Object collection) {
        if (collection instanceof HashMap<?, ?> map) return map.changes;
        if (collection instanceof AbstractList<?> list) return list.changes();
        if (collection instanceof TreeMap<?, ?> map) return map.changes();
        return collection instanceof KeySet<?> keys ? of(keys.map) : 0;
    }

    static void expect(Object collection, int count) {
        if (of(collection) != count) throw new ConcurrentModificationException();
    }

    /** An iterator misses a change at its last element. A view of a hash map does not. */
    static <E> void forEach(Object owner, Iterable<E> view, Consumer<? super E> action) {
        int before = of(owner);
        for (E element : view) action.accept(element);
        if (owner instanceof HashMap) expect(owner, before);
    }

    /** The source of a stream, which looks for changes at its end too. */
    static <E> Collection<E> watched(Collection<E> all) {
        return new AbstractCollection<>() {
            public int size() { return all.size(); }

            public Iterator<E> iterator() {
                Iterator<E> each = all.iterator();
                int before = of(all);
                return new Iterator<>() {
                    public E next() { return each.next(); }

                    public boolean hasNext() {
                        expect(all, before);
                        return each.hasNext();
                    }
                };
            }
        };
    }
}
