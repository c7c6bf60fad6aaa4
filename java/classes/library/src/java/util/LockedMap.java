package java.util;

import java.util.function.BiFunction;
import java.util.function.Function;

/** A map behind a lock. It is public for the sake of {@code java.util.concurrent}. */
public class LockedMap<K, V> extends AbstractMap<K, V> {
    protected final Map<K, V> map;

    protected LockedMap(Map<K, V> map) { this.map = map; }

    public Set<Entry<K, V>> entrySet() { return map.entrySet(); }
    public synchronized int size() { return map.size(); }
    public synchronized boolean containsKey(Object key) { return map.containsKey(key); }
    public synchronized V get(Object key) { return map.get(key); }
    public synchronized V getOrDefault(Object key, V otherwise) { return map.getOrDefault(key, otherwise); }
    public synchronized V put(K key, V value) { return map.put(key, value); }
    public synchronized V putIfAbsent(K key, V value) { return map.putIfAbsent(key, value); }
    public synchronized V remove(Object key) { return map.remove(key); }
    public synchronized boolean remove(Object key, Object value) { return map.remove(key, value); }
    public synchronized V replace(K key, V value) { return map.replace(key, value); }
    public synchronized boolean replace(K key, V expected, V value) { return map.replace(key, expected, value); }
    public synchronized void clear() { map.clear(); }
    public synchronized V computeIfAbsent(K key, Function<? super K, ? extends V> maker) { return map.computeIfAbsent(key, maker); }
    public synchronized V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) { return map.computeIfPresent(key, change); }
    public synchronized V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) { return map.compute(key, change); }
    public synchronized V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) { return map.merge(key, value, combine); }

    /** For a subclass over a {@code HashMap}. */
    protected final long bucketState(Object key) { return ((HashMap<K, V>) map).bucketState(key); }
}
