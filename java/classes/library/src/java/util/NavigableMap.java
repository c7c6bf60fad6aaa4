package java.util;

public interface NavigableMap<K, V> extends SortedMap<K, V> {
    Entry<K, V> firstEntry();
    Entry<K, V> lastEntry();
    Entry<K, V> pollFirstEntry();
    Entry<K, V> pollLastEntry();
    Entry<K, V> lowerEntry(K key);
    Entry<K, V> floorEntry(K key);
    Entry<K, V> ceilingEntry(K key);
    Entry<K, V> higherEntry(K key);
    K lowerKey(K key);
    K floorKey(K key);
    K ceilingKey(K key);
    K higherKey(K key);
    NavigableMap<K, V> headMap(K end, boolean inclusive);
    NavigableMap<K, V> tailMap(K start, boolean inclusive);
    NavigableMap<K, V> subMap(K start, boolean withStart, K end, boolean withEnd);
    NavigableMap<K, V> descendingMap();
    NavigableSet<K> navigableKeySet();
    NavigableSet<K> descendingKeySet();
}
