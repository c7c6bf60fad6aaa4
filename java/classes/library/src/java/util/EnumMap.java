package java.util;

import java.io.Serializable;

public class EnumMap<K extends Enum<K>, V> extends AbstractMap<K, V> implements Serializable {
    private final TreeMap<K, V> sorted = new TreeMap<>();

    public EnumMap(Class<K> type) {}
    public EnumMap(Map<K, ? extends V> others) { putAll(others); }
    public EnumMap(EnumMap<K, ? extends V> others) { putAll(others); }

    Entry<K, V> find(Object key) { return key instanceof Enum ? sorted.find(key) : null; }
    public V put(K key, V value) { return sorted.put(key, value); }
    public V remove(Object key) { return key instanceof Enum ? sorted.remove(key) : null; }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return sorted.size(); }
            public Iterator<Entry<K, V>> iterator() { return new Cursor(); }
        };
    }

    /** It goes on from its last key, so the map may change meanwhile. */
    private final class Cursor implements Iterator<Entry<K, V>> {
        private K last;

        private Entry<K, V> ahead() { return last == null ? sorted.firstEntry() : sorted.higherEntry(last); }

        public boolean hasNext() { return ahead() != null; }

        public Entry<K, V> next() {
            if (!hasNext()) throw new NoSuchElementException();
            return sorted.find(last = ahead().getKey());
        }

        public void remove() {
            if (!containsKey(last)) throw new IllegalStateException();
            sorted.remove(last);
        }
    }
}
