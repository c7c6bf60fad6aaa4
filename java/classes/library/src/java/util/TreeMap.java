package java.util;

import java.io.Serializable;

/** A sorted list of entries, searched by halves. A view is another map over the same list. */
public class TreeMap<K, V> extends AbstractMap<K, V> implements NavigableMap<K, V>, Serializable {
    /** The gap just before or just after a key, in ascending order. */
    private static final class Gap<K> {
        final K key;
        final boolean after;

        Gap(K key, boolean after) {
            this.key = key;
            this.after = after;
        }
    }

    private final ArrayList<SimpleEntry<K, V>> entries;
    private final Comparator<? super K> order;
    private Gap<K> low;
    private Gap<K> high;
    private boolean descending;

    public TreeMap() { this((Comparator<K>) null); }

    public TreeMap(Comparator<? super K> order) {
        entries = new ArrayList<>();
        this.order = order;
    }

    public TreeMap(Map<? extends K, ? extends V> others) {
        this();
        putAll(others);
    }

    public TreeMap(SortedMap<K, ? extends V> others) {
        this(others.comparator());
        putAll(others);
    }

    private TreeMap(TreeMap<K, V> whole, Gap<K> low, Gap<K> high, boolean descending) {
        entries = whole.entries;
        order = whole.order;
        this.low = low;
        this.high = high;
        this.descending = descending;
    }

    private boolean precedes(K key, K other, boolean orEqual) { return Sorting.compare(order, key, other) < (orEqual ? 1 : 0); }
    private boolean inRange(K key) { return (low == null || !precedes(key, low.key, low.after)) && (high == null || precedes(key, high.key, high.after)); }
    private int start() { return low == null ? 0 : search(low.key, low.after); }
    private int end() { return high == null ? entries.size() : search(high.key, high.after); }

    /** How many entries of the whole list precede the gap. */
    private int search(K key, boolean after) {
        if (order == null) Objects.requireNonNull(key);
        int start = 0;
        for (int end = entries.size(); start < end; ) {
            int middle = start + end >>> 1;
            if (precedes(entries.get(middle).key, key, after)) start = middle + 1;
            else end = middle;
        }
        return start;
    }

    private boolean holds(int index, K key) { return index < entries.size() && precedes(entries.get(index).key, key, true); }

    @SuppressWarnings("unchecked")
    private int indexOf(Object key) {
        int index = search((K) key, false);
        return holds(index, (K) key) && inRange((K) key) ? index : -1;
    }

    Entry<K, V> find(Object key) {
        int index = indexOf(key);
        return index < 0 ? null : entries.get(index);
    }

    public V remove(Object key) {
        int index = indexOf(key);
        return index < 0 ? null : entries.remove(index).value;
    }

    public V put(K key, V value) {
        if (!inRange(key)) throw new IllegalArgumentException("key out of range");
        // A first key that cannot be compared fails here, as any later one would.
        if (entries.isEmpty()) Sorting.compare(order, key, key);
        int index = search(key, false);
        if (holds(index, key)) return entries.get(index).setValue(value);
        entries.add(index, new SimpleEntry<>(key, value));
        return null;
    }

    public int size() { return Math.max(end() - start(), 0); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return TreeMap.this.size(); }

            public Iterator<Entry<K, V>> iterator() { return new Cursor(); }
        };
    }

    int changes() { return entries.changes(); }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private int next = descending ? end() - 1 : start();
        private int last = -1;
        private int remaining = size();
        private int expected = changes();

        public boolean hasNext() { return remaining > 0; }

        public Entry<K, V> next() {
            if (remaining == 0) throw new NoSuchElementException();
            Modifications.expect(entries, expected);
            remaining--;
            last = descending ? next-- : next++;
            return entries.get(last);
        }

        public void remove() {
            if (last < 0) throw new IllegalStateException();
            Modifications.expect(entries, expected);
            entries.remove(last);
            if (!descending) next--;
            last = -1;
            expected = changes();
        }
    }

    private Entry<K, V> edge(boolean least) {
        if (isEmpty()) return null;
        Entry<K, V> entry = entries.get(least ? start() : end() - 1);
        return new SimpleImmutableEntry<>(entry.getKey(), entry.getValue());
    }

    private Entry<K, V> taken(Entry<K, V> entry) {
        if (entry != null) remove(entry.getKey());
        return entry;
    }

    private K keyOrNull(Entry<K, V> entry) { return entry == null ? null : entry.getKey(); }

    private K key(Entry<K, V> entry) {
        if (entry == null) throw new NoSuchElementException();
        return entry.getKey();
    }

    /** The part of this map below or above a key, in ascending order. */
    private TreeMap<K, V> part(boolean below, K key, boolean inclusive) {
        Gap<K> gap = new Gap<>(key, below == inclusive);
        if (below) return new TreeMap<>(this, low, high == null || precedes(key, high.key, high.after) ? gap : high, descending);
        return new TreeMap<>(this, low == null || !precedes(key, low.key, low.after) ? gap : low, high, descending);
    }

    public Entry<K, V> firstEntry() { return edge(!descending); }
    public Entry<K, V> lastEntry() { return edge(descending); }
    public Entry<K, V> pollFirstEntry() { return taken(firstEntry()); }
    public Entry<K, V> pollLastEntry() { return taken(lastEntry()); }
    public Entry<K, V> lowerEntry(K key) { return part(!descending, key, false).lastEntry(); }
    public Entry<K, V> floorEntry(K key) { return part(!descending, key, true).lastEntry(); }
    public Entry<K, V> ceilingEntry(K key) { return part(descending, key, true).firstEntry(); }
    public Entry<K, V> higherEntry(K key) { return part(descending, key, false).firstEntry(); }
    public K firstKey() { return key(firstEntry()); }
    public K lastKey() { return key(lastEntry()); }
    public K lowerKey(K key) { return keyOrNull(lowerEntry(key)); }
    public K floorKey(K key) { return keyOrNull(floorEntry(key)); }
    public K ceilingKey(K key) { return keyOrNull(ceilingEntry(key)); }
    public K higherKey(K key) { return keyOrNull(higherEntry(key)); }
    public NavigableMap<K, V> headMap(K end, boolean inclusive) { return part(!descending, bound(end, inclusive, !descending), inclusive); }
    public NavigableMap<K, V> tailMap(K start, boolean inclusive) { return part(descending, bound(start, inclusive, descending), inclusive); }
    public SortedMap<K, V> headMap(K end) { return headMap(end, false); }
    public SortedMap<K, V> tailMap(K start) { return tailMap(start, true); }
    public SortedMap<K, V> subMap(K start, K end) { return subMap(start, true, end, false); }
    public NavigableMap<K, V> descendingMap() { return new TreeMap<>(this, low, high, !descending); }
    public NavigableSet<K> navigableKeySet() { return new TreeSet<>(this, false); }
    public NavigableSet<K> descendingKeySet() { return descendingMap().navigableKeySet(); }

    public Comparator<? super K> comparator() { return descending ? Collections.reverseOrder(order) : order; }
    public Object clone() { return new TreeMap<K, V>(this); }
    public Set<K> keySet() { return navigableKeySet(); }

    public NavigableMap<K, V> subMap(K start, boolean withStart, K end, boolean withEnd) {
        bound(start, withStart, descending);
        bound(end, withEnd, !descending);
        if (descending ? precedes(start, end, false) : precedes(end, start, false)) throw new IllegalArgumentException("fromKey > toKey");
        return part(descending, start, withStart).part(!descending, end, withEnd);
    }

    /** A view may be narrowed, but not widened. */
    private K bound(K key, boolean inclusive, boolean isUpper) {
        Sorting.compare(order, key, key);
        boolean fits = inclusive ? inRange(key) : (low == null || precedes(low.key, key, true)) && (high == null || precedes(key, high.key, true));
        if (!fits) throw new IllegalArgumentException((isUpper != descending ? "toKey" : "fromKey") + " out of range");
        return key;
    }
}
