package java.util;

public class IdentityHashMap<K, V> extends AbstractMap<K, V> {
    private static final class Key {
        final Object object;

        Key(Object object) { this.object = object; }

        public int hashCode() { return System.identityHashCode(object); }
        public boolean equals(Object other) { return ((Key) other).object == object; }
    }

    private final HashMap<Key, Entry<K, V>> entries = new HashMap<>();

    Entry<K, V> find(Object key) { return entries.get(new Key(key)); }
    public V put(K key, V value) { return valueOf(entries.put(new Key(key), new SimpleEntry<>(key, value))); }
    public V remove(Object key) { return valueOf(entries.remove(new Key(key))); }
    private V valueOf(Entry<K, V> entry) { return entry == null ? null : entry.getValue(); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return entries.size(); }
            public Iterator<Entry<K, V>> iterator() { return entries.values().iterator(); }
        };
    }
}
