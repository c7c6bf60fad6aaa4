package java.util.concurrent;

import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.LockedMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A hash map behind a lock. An iterator walks the entries as they were when it was made. */
public class ConcurrentHashMap<K, V> extends LockedMap<K, V> implements ConcurrentMap<K, V> {
    public static final class KeySetView<K, V> extends AbstractSet<K> {
        private final ConcurrentHashMap<K, V> map;
        private final V added;

        KeySetView(ConcurrentHashMap<K, V> map, V added) {
            this.map = map;
            this.added = added;
        }

        public int size() { return map.size(); }
        public boolean contains(Object key) { return map.containsKey(key); }
        public boolean add(K key) { return added == null ? super.add(key) : map.putIfAbsent(key, added) == null; }
        public boolean remove(Object key) { return map.remove(key) != null; }
        public Iterator<K> iterator() { return new Snapshot<>(map.entrySet().stream().map(Entry::getKey).toList(), map::remove); }
    }

    public ConcurrentHashMap() { super(new HashMap<>()); }
    public ConcurrentHashMap(int capacity) { super(new HashMap<>(capacity + capacity / 2 + 1)); }
    public ConcurrentHashMap(Map<? extends K, ? extends V> others) { super(new HashMap<>(others)); }

    public static <K> KeySetView<K, Boolean> newKeySet() { return new KeySetView<>(new ConcurrentHashMap<>(), true); }
    public KeySetView<K, V> keySet() { return new KeySetView<>(this, null); }
    public V put(K key, V value) { return super.put(Objects.requireNonNull(key), Objects.requireNonNull(value)); }
    private synchronized List<Entry<K, V>> entries() { return new ArrayList<>(map.entrySet()); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return map.size(); }
            public Iterator<Entry<K, V>> iterator() { return new Snapshot<>(entries(), entry -> ConcurrentHashMap.this.remove(entry.getKey())); }
        };
    }
}
