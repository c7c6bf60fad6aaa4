package java.util;

import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Consumer;

public abstract class AbstractMap<K, V> implements Map<K, V> {
    protected AbstractMap() {}

    /** The entry of a key, or null. */
    Entry<K, V> find(Object key) {
        for (Entry<K, V> entry : entrySet()) {
            if (Objects.equals(key, entry.getKey())) return entry;
        }
        return null;
    }

    /** The first half of {@code compute} and its kin, which lay out a hash map differently from {@code put}. */
    static <K, V> V beginUpdate(Map<K, V> map, K key) {
        if (map instanceof HashMap<K, V> hashed) hashed.growIfCrowded();
        return map.get(key);
    }

    /** Calls a function that must not add to the map, nor remove from it. */
    static <A, B, R> R undisturbed(Map<?, ?> map, BiFunction<? super A, ? super B, ? extends R> function, A a, B b) {
        int before = Modifications.of(map);
        R result = function.apply(a, b);
        Modifications.expect(map, before);
        return result;
    }

    static <K, V> V endUpdate(Map<K, V> map, K key, V value) {
        if (value == null) map.remove(key);
        else if (map instanceof HashMap<K, V> hashed) hashed.store(key, value, true);
        else map.put(key, value);
        return value;
    }

    public int size() { return entrySet().size(); }
    public boolean isEmpty() { return size() == 0; }
    public boolean containsKey(Object key) { return find(key) != null; }
    public boolean containsValue(Object value) { return values().contains(value); }
    public V put(K key, V value) { throw new UnsupportedOperationException(); }
    public void clear() { entrySet().clear(); }
    public Set<K> keySet() { return new KeySet<>(this, false); }
    public boolean equals(Object other) { return other instanceof Map<?, ?> map && entrySet().equals(map.entrySet()); }
    public int hashCode() { return entrySet().hashCode(); }

    public V get(Object key) {
        Entry<K, V> entry = find(key);
        return entry == null ? null : entry.getValue();
    }

    public V remove(Object key) {
        Entry<K, V> entry = find(key);
        return entry != null && entrySet().remove(entry) ? entry.getValue() : null;
    }

    public void putAll(Map<? extends K, ? extends V> others) {
        for (Entry<? extends K, ? extends V> entry : others.entrySet()) put(entry.getKey(), entry.getValue());
    }

    public Collection<V> values() {
        return new AbstractCollection<V>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<V> iterator() { return new Half<>(AbstractMap.this, false); }
            public void forEach(Consumer<? super V> action) { Modifications.forEach(AbstractMap.this, this, action); }
        };
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (Entry<K, V> entry : entrySet()) {
            text.add((entry.getKey() == this ? "(this Map)" : entry.getKey()) + "=" + (entry.getValue() == this ? "(this Map)" : entry.getValue()));
        }
        return text.toString();
    }

    /** Walks the keys or the values. */
    static final class Half<T> implements Iterator<T> {
        private final Iterator<? extends Entry<?, ?>> entries;
        private final boolean keys;

        Half(Map<?, ?> map, boolean keys) {
            entries = map.entrySet().iterator();
            this.keys = keys;
        }

        public boolean hasNext() { return entries.hasNext(); }
        public void remove() { entries.remove(); }

        @SuppressWarnings("unchecked")
        public T next() { return (T) (keys ? entries.next().getKey() : entries.next().getValue()); }
    }

    public static class SimpleEntry<K, V> implements Entry<K, V>, Serializable {
        final K key;
        V value;

        public SimpleEntry(K key, V value) {
            this.key = key;
            this.value = value;
        }

        public K getKey() { return key; }
        public V getValue() { return value; }
        public int hashCode() { return Objects.hashCode(key) ^ Objects.hashCode(value); }
        public String toString() { return key + "=" + value; }

        public V setValue(V value) {
            V old = this.value;
            this.value = value;
            return old;
        }

        public boolean equals(Object other) {
            return other instanceof Entry<?, ?> entry && Objects.equals(key, entry.getKey()) && Objects.equals(value, entry.getValue());
        }
    }

    public static class SimpleImmutableEntry<K, V> extends SimpleEntry<K, V> {
        public SimpleImmutableEntry(K key, V value) { super(key, value); }

        public V setValue(V value) { throw new UnsupportedOperationException(); }
    }
}
