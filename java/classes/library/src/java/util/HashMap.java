package java.util;

import java.io.Serializable;
import java.util.function.Consumer;

/** Chained buckets, walked in the JDK's order except where the JDK would turn a long chain into a tree. */
public class HashMap<K, V> extends AbstractMap<K, V> implements Serializable {
    static final class Node<K, V> extends SimpleEntry<K, V> {
        final int hash;
        Node<K, V> next;
        /** Neighbours in a linked map. */
        Node<K, V> older;
        Node<K, V> newer;

        Node(int hash, K key, V value) {
            super(key, value);
            this.hash = hash;
        }
    }

    private static final int LONGEST_CHAIN = 8;
    private static final int SMALLEST_TABLE_WITH_LONG_CHAINS = 64;

    private final float load;
    private Node<K, V>[] table;
    private int capacity = 1;
    private int limit;
    private int size;
    int changes;

    public HashMap() { this(16); }
    public HashMap(int capacity) { this(capacity, 0.75f); }

    public HashMap(int wanted, float load) {
        if (wanted < 0) throw new IllegalArgumentException("Illegal initial capacity: " + wanted);
        if (!(load > 0)) throw new IllegalArgumentException("Illegal load factor: " + load);
        this.load = load;
        reserve(wanted);
    }

    public HashMap(Map<? extends K, ? extends V> others) {
        this(others.isEmpty() ? 16 : 1);
        putAll(others);
    }

    private void reserve(int wanted) {
        while (capacity < wanted && capacity < 1 << 30) capacity *= 2;
    }

    private static int hash(Object key) {
        int hash = key == null ? 0 : key.hashCode();
        return hash ^ hash >>> 16;
    }

    public int size() { return size; }
    public V put(K key, V value) { return store(key, value, false); }

    Node<K, V> find(Object key) { return find(hash(key), key); }

    private Node<K, V> find(int hash, Object key) {
        Node<K, V> node = table == null ? null : table[hash & capacity - 1];
        while (node != null && (node.hash != hash || !Objects.equals(key, node.key))) node = node.next;
        return node;
    }

    public V get(Object key) {
        Node<K, V> node = find(key);
        if (node == null) return null;
        used(node);
        return node.value;
    }

    public void putAll(Map<? extends K, ? extends V> others) {
        if (table == null) reserve((int) (others.size() / load + 1));
        while (table != null && others.size() > limit) grow();
        super.putAll(others);
    }

    /** A computed entry goes first in its chain, and leaves the growing to the next change. */
    final V store(K key, V value, boolean computed) {
        int hash = hash(key);
        Node<K, V> node = find(hash, key);
        if (node != null) {
            used(node);
            return node.setValue(value);
        }
        if (table == null) grow();
        node = new Node<>(hash, key, value);
        int chain = computed ? prepend(node) : append(node);
        if (chain > LONGEST_CHAIN && capacity < SMALLEST_TABLE_WITH_LONG_CHAINS) grow();
        if (++size > limit && !computed) grow();
        changes++;
        added(node);
        return null;
    }

    /** Gives the chain's new length. */
    private int append(Node<K, V> node) {
        Node<K, V> last = table[node.hash & capacity - 1];
        node.next = null;
        if (last == null) {
            table[node.hash & capacity - 1] = node;
            return 1;
        }
        int length = 2;
        for (; last.next != null; last = last.next) length++;
        last.next = node;
        return length;
    }

    /** Gives the chain's new length plus one, as the JDK grows one entry sooner here. */
    private int prepend(Node<K, V> node) {
        node.next = table[node.hash & capacity - 1];
        table[node.hash & capacity - 1] = node;
        int length = 1;
        for (; node != null; node = node.next) length++;
        return length;
    }

    /** Differs once the table has grown, or the key's bucket has another length. */
    final long bucketState(Object key) {
        long state = (long) capacity << 32;
        for (Node<K, V> node = table == null ? null : table[hash(key) & capacity - 1]; node != null; node = node.next) state++;
        return state;
    }

    final void growIfCrowded() {
        if (size > limit) grow();
    }

    @SuppressWarnings("unchecked")
    private void grow() {
        Node<K, V>[] old = table;
        table = (Node<K, V>[]) new Node<?, ?>[old == null ? capacity : capacity * 2];
        capacity = table.length;
        limit = (int) (capacity * load);
        if (old == null) return;
        for (Node<K, V> node : old) {
            for (Node<K, V> next; node != null; node = next) {
                next = node.next;
                append(node);
            }
        }
    }

    public V remove(Object key) {
        Node<K, V> node = find(key);
        return node == null ? null : unlink(node);
    }

    private V unlink(Node<K, V> node) {
        Node<K, V> before = table[node.hash & capacity - 1];
        if (before == node) {
            table[node.hash & capacity - 1] = node.next;
        } else {
            while (before.next != node) before = before.next;
            before.next = node.next;
        }
        size--;
        changes++;
        removed(node);
        return node.value;
    }

    public void clear() {
        if (table != null) Arrays.fill(table, null);
        size = 0;
        changes++;
    }

    void added(Node<K, V> node) {}
    void used(Node<K, V> node) {}
    void removed(Node<K, V> node) {}

    /** The entry after this one, or the first after null. */
    Node<K, V> after(Node<K, V> node) {
        if (node != null && node.next != null) return node.next;
        for (int i = node == null ? 0 : (node.hash & capacity - 1) + 1; size > 0 && i < capacity; i++) {
            if (table[i] != null) return table[i];
        }
        return null;
    }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return size; }
            public Iterator<Entry<K, V>> iterator() { return new Cursor(); }
            public void forEach(Consumer<? super Entry<K, V>> action) { Modifications.forEach(HashMap.this, this, action); }
            public boolean contains(Object other) { return other instanceof Entry<?, ?> entry && entry.equals(find(entry.getKey())); }
        };
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private Node<K, V> next = after(null);
        private Node<K, V> last;
        private int expected = changes;

        public boolean hasNext() { return next != null; }

        public Entry<K, V> next() {
            if (expected != changes) throw new ConcurrentModificationException();
            if (next == null) throw new NoSuchElementException();
            last = next;
            next = after(last);
            return last;
        }

        public void remove() {
            if (last == null) throw new IllegalStateException();
            if (expected != changes) throw new ConcurrentModificationException();
            unlink(last);
            last = null;
            expected = changes;
        }
    }

    public Object clone() { return new HashMap<>(this); }
}
