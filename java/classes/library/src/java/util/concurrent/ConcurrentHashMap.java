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
import java.util.function.BiFunction;
import java.util.function.Function;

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

    /** The table grows on reaching three quarters, where a {@code HashMap} grows past them. */
    private static final float LOAD = 0.7499999f;

    public ConcurrentHashMap() { super(new HashMap<>(16, LOAD)); }
    public ConcurrentHashMap(int capacity) { super(new HashMap<>(capacity + capacity / 2 + 1, LOAD)); }

    public ConcurrentHashMap(Map<? extends K, ? extends V> others) {
        this(Math.max(others.size(), 8));
        putAll(others);
    }

    public static <K> KeySetView<K, Boolean> newKeySet() { return new KeySetView<>(new ConcurrentHashMap<>(), true); }
    public KeySetView<K, V> keySet() { return new KeySetView<>(this, null); }
    public V put(K key, V value) { return super.put(Objects.requireNonNull(key), Objects.requireNonNull(value)); }
    public V putIfAbsent(K key, V value) { return super.putIfAbsent(Objects.requireNonNull(key), Objects.requireNonNull(value)); }
    public V replace(K key, V value) { return super.replace(Objects.requireNonNull(key), Objects.requireNonNull(value)); }
    public V get(Object key) { return super.get(Objects.requireNonNull(key)); }
    public V getOrDefault(Object key, V otherwise) { return super.getOrDefault(Objects.requireNonNull(key), otherwise); }
    public boolean containsKey(Object key) { return super.containsKey(Objects.requireNonNull(key)); }
    public boolean containsValue(Object value) { return super.containsValue(Objects.requireNonNull(value)); }
    public V remove(Object key) { return super.remove(Objects.requireNonNull(key)); }
    public V computeIfAbsent(K key, Function<? super K, ? extends V> maker) { return compute(key, (same, old) -> old != null ? old : maker.apply(key)); }
    public V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) { return compute(key, (same, old) -> old == null ? null : change.apply(key, old)); }

    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        return compute(key, (same, old) -> old == null ? value : combine.apply(old, value));
    }

    /** The function may change other buckets. If it changes its own, the JDK throws in some cases and loses entries in others. */
    public synchronized V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        V old = get(key);
        long before = bucketState(key);
        V value = change.apply(key, old);
        if (bucketState(key) != before) throw System.lacks("recursive update of a ConcurrentHashMap");
        if (value == null) map.remove(key);
        else map.put(key, value);
        return value;
    }
    private synchronized List<Entry<K, V>> entries() { return new ArrayList<>(map.entrySet()); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return map.size(); }
            public Iterator<Entry<K, V>> iterator() { return new Snapshot<>(entries(), entry -> ConcurrentHashMap.this.remove(entry.getKey())); }
        };
    }
}
