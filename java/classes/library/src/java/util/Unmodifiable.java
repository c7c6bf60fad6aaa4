package java.util;

import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A view that refuses every change, even one that would change nothing.
 * Those of {@code List.of} and its kin also refuse to look for null.
 */
class Unmodifiable<E> extends AbstractCollection<E> {
    private final Collection<? extends E> all;
    final boolean refusesNull;

    Unmodifiable(Collection<? extends E> all, boolean refusesNull) {
        this.all = Objects.requireNonNull(all);
        this.refusesNull = refusesNull;
    }

    private static <T> T refuse() { throw new UnsupportedOperationException(); }
    private static Object sought(Object value, boolean refusesNull) { return refusesNull ? Objects.requireNonNull(value) : value; }

    /** What an iterator gives for an element. */
    E shown(E element) { return element; }

    public int size() { return all.size(); }
    public boolean contains(Object element) { return all.contains(sought(element, refusesNull)); }
    public boolean add(E element) { return refuse(); }
    public boolean addAll(Collection<? extends E> others) { return refuse(); }
    public boolean remove(Object element) { return refuse(); }
    public boolean removeIf(Predicate<? super E> unwanted) { return refuse(); }

    public Iterator<E> iterator() {
        Iterator<? extends E> each = all.iterator();
        return new Iterator<>() {
            public boolean hasNext() { return each.hasNext(); }
            public E next() { return shown(each.next()); }
            public void remove() { refuse(); }
        };
    }

    static class OfSet<E> extends Unmodifiable<E> implements Set<E> {
        private final Set<? extends E> set;

        OfSet(Set<? extends E> set, boolean refusesNull) {
            super(set, refusesNull);
            this.set = set;
        }

        public boolean equals(Object other) { return set.equals(other); }
        public int hashCode() { return set.hashCode(); }
    }

    static final class OfList<E> extends Unmodifiable<E> implements List<E>, RandomAccess {
        private final List<? extends E> list;

        OfList(List<? extends E> list, boolean refusesNull) {
            super(list, refusesNull);
            this.list = list;
        }

        public E get(int index) { return list.get(index); }
        public int indexOf(Object element) { return list.indexOf(sought(element, refusesNull)); }
        public int lastIndexOf(Object element) { return list.lastIndexOf(sought(element, refusesNull)); }
        public List<E> subList(int start, int end) { return new OfList<>(list.subList(start, end), refusesNull); }
        public boolean equals(Object other) { return list.equals(other); }
        public int hashCode() { return list.hashCode(); }
        public E set(int index, E element) { return refuse(); }
        public void add(int index, E element) { refuse(); }
        public boolean addAll(int index, Collection<? extends E> others) { return refuse(); }
        public E remove(int index) { return refuse(); }
        public void sort(Comparator<? super E> order) { refuse(); }
        public void replaceAll(UnaryOperator<E> change) { refuse(); }
        public ListIterator<E> listIterator() { return listIterator(0); }

        public ListIterator<E> listIterator(int index) {
            ListIterator<? extends E> each = list.listIterator(index);
            return new ListIterator<>() {
                public boolean hasNext() { return each.hasNext(); }
                public boolean hasPrevious() { return each.hasPrevious(); }
                public E next() { return each.next(); }
                public E previous() { return each.previous(); }
                public int nextIndex() { return each.nextIndex(); }
                public int previousIndex() { return each.previousIndex(); }
                public void set(E element) { refuse(); }
                public void add(E element) { refuse(); }
                public void remove() { refuse(); }
            };
        }
    }

    static final class OfMap<K, V> extends AbstractMap<K, V> {
        private final Map<K, V> map;
        private final boolean refusesNull;

        OfMap(Map<K, V> map, boolean refusesNull) {
            this.map = Objects.requireNonNull(map);
            this.refusesNull = refusesNull;
        }

        public int size() { return map.size(); }
        public boolean containsKey(Object key) { return map.containsKey(sought(key, refusesNull)); }
        public boolean containsValue(Object value) { return map.containsValue(sought(value, refusesNull)); }
        public V get(Object key) { return map.get(sought(key, refusesNull)); }
        public Set<K> keySet() { return new OfSet<>(map.keySet(), refusesNull); }
        public Collection<V> values() { return new Unmodifiable<>(map.values(), refusesNull); }
        public void putAll(Map<? extends K, ? extends V> others) { refuse(); }
        public V putIfAbsent(K key, V value) { return refuse(); }
        public V remove(Object key) { return refuse(); }
        public boolean remove(Object key, Object value) { return refuse(); }
        public V replace(K key, V value) { return refuse(); }
        public boolean replace(K key, V expected, V value) { return refuse(); }
        public void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) { refuse(); }
        public V computeIfAbsent(K key, Function<? super K, ? extends V> maker) { return refuse(); }
        public V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) { return refuse(); }
        public V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) { return refuse(); }
        public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) { return refuse(); }

        public Set<Entry<K, V>> entrySet() {
            return new OfSet<Entry<K, V>>(map.entrySet(), false) {
                Entry<K, V> shown(Entry<K, V> entry) { return new SimpleImmutableEntry<>(entry.getKey(), entry.getValue()); }
            };
        }
    }
}
