package java.util;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The maps of {@code of}, whose order is unspecified, keep that of the arguments. */
public interface Map<K, V> {
    interface Entry<K, V> {
        K getKey();
        V getValue();
        V setValue(V value);

        static <K extends Comparable<? super K>, V> Comparator<Entry<K, V>> comparingByKey() { return comparingByKey(null); }
        static <K, V extends Comparable<? super V>> Comparator<Entry<K, V>> comparingByValue() { return comparingByValue(null); }

        static <K, V> Comparator<Entry<K, V>> comparingByKey(Comparator<? super K> order) {
            return new Comparator<>() {
                public int compare(Entry<K, V> a, Entry<K, V> b) { return Sorting.compare(order, a.getKey(), b.getKey()); }
            };
        }

        static <K, V> Comparator<Entry<K, V>> comparingByValue(Comparator<? super V> order) {
            return new Comparator<>() {
                public int compare(Entry<K, V> a, Entry<K, V> b) { return Sorting.compare(order, a.getValue(), b.getValue()); }
            };
        }
    }

    int size();
    boolean isEmpty();
    boolean containsKey(Object key);
    boolean containsValue(Object value);
    V get(Object key);
    V put(K key, V value);
    V remove(Object key);
    void putAll(Map<? extends K, ? extends V> others);
    void clear();
    Set<K> keySet();
    Collection<V> values();
    Set<Entry<K, V>> entrySet();

    default V replace(K key, V value) { return containsKey(key) ? put(key, value) : null; }
    default boolean remove(Object key, Object value) { return Objects.equals(get(key), value) && keySet().remove(key); }

    default V getOrDefault(Object key, V otherwise) {
        V value = get(key);
        return value != null || containsKey(key) ? value : otherwise;
    }

    default V putIfAbsent(K key, V value) {
        V old = get(key);
        return old != null ? old : put(key, value);
    }

    default V computeIfAbsent(K key, Function<? super K, ? extends V> maker) {
        V value = AbstractMap.beginUpdate(this, key);
        if (value != null) return value;
        value = AbstractMap.undisturbed(this, (absent, none) -> maker.apply(absent), key, null);
        return value == null ? null : AbstractMap.endUpdate(this, key, value);
    }

    default V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        V old = get(key);
        return old == null ? null : AbstractMap.endUpdate(this, key, AbstractMap.undisturbed(this, change, key, old));
    }

    default V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        return AbstractMap.endUpdate(this, key, AbstractMap.undisturbed(this, change, key, AbstractMap.beginUpdate(this, key)));
    }

    default V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        V old = AbstractMap.beginUpdate(this, key);
        return AbstractMap.endUpdate(this, key, old == null ? value : AbstractMap.undisturbed(this, combine, old, value));
    }

    default void forEach(BiConsumer<? super K, ? super V> action) {
        int before = Modifications.of(this);
        for (Entry<K, V> entry : entrySet()) action.accept(entry.getKey(), entry.getValue());
        Modifications.expect(this, before);
    }

    default void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) {
        int before = Modifications.of(this);
        for (Entry<K, V> entry : entrySet()) entry.setValue(change.apply(entry.getKey(), entry.getValue()));
        Modifications.expect(this, before);
    }

    static <K, V> Entry<K, V> entry(K key, V value) { return new AbstractMap.SimpleImmutableEntry<>(Objects.requireNonNull(key), Objects.requireNonNull(value)); }

    static <K, V> Map<K, V> copyOf(Map<? extends K, ? extends V> map) {
        List<Object> pairs = new ArrayList<>();
        map.forEach((key, value) -> Collections.addAll(pairs, key, value));
        return ofPairs(pairs.toArray());
    }

    @SuppressWarnings("unchecked")
    private static <K, V> Map<K, V> ofPairs(Object... pairs) {
        Map<K, V> map = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            if (map.put((K) Objects.requireNonNull(pairs[i]), (V) Objects.requireNonNull(pairs[i + 1])) != null) {
                throw new IllegalArgumentException("duplicate key: " + pairs[i]);
            }
        }
        return new Unmodifiable.OfMap<>(map, true);
    }

    static <K, V> Map<K, V> of() { return ofPairs(); }
    static <K, V> Map<K, V> of(K k0, V v0) { return ofPairs(k0, v0); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1) { return ofPairs(k0, v0, k1, v1); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2) { return ofPairs(k0, v0, k1, v1, k2, v2); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4, k5, v5); }

    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5, K k6, V v6) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4, k5, v5, k6, v6); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5, K k6, V v6, K k7, V v7) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4, k5, v5, k6, v6, k7, v7); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5, K k6, V v6, K k7, V v7, K k8, V v8) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4, k5, v5, k6, v6, k7, v7, k8, v8); }
    static <K, V> Map<K, V> of(K k0, V v0, K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5, K k6, V v6, K k7, V v7, K k8, V v8, K k9, V v9) { return ofPairs(k0, v0, k1, v1, k2, v2, k3, v3, k4, v4, k5, v5, k6, v6, k7, v7, k8, v8, k9, v9); }

    @SafeVarargs
    static <K, V> Map<K, V> ofEntries(Entry<? extends K, ? extends V>... entries) {
        List<Object> pairs = new ArrayList<>();
        for (Entry<? extends K, ? extends V> entry : entries) Collections.addAll(pairs, entry.getKey(), entry.getValue());
        return ofPairs(pairs.toArray());
    }

    default boolean replace(K key, V expected, V value) {
        boolean matches = containsKey(key) && Objects.equals(get(key), expected);
        if (matches) put(key, value);
        return matches;
    }
}
