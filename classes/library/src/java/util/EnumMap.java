package java.util;

import java.io.Serializable;

public class EnumMap<K extends Enum<K>, V> extends AbstractMap<K, V> implements Serializable {
    private final TreeMap<K, V> sorted = new TreeMap<>();

    public EnumMap(Class<K> type) {}
    public EnumMap(Map<K, ? extends V> others) { putAll(others); }
    public EnumMap(EnumMap<K, ? extends V> others) { putAll(others); }

    Entry<K, V> find(Object key) { return key instanceof Enum ? sorted.find(key) : null; }
    public V put(K key, V value) { return sorted.put(key, value); }
    public Set<Entry<K, V>> entrySet() { return sorted.entrySet(); }
}
