package java.util;

public class LinkedHashMap<K, V> extends HashMap<K, V> {
    private final boolean accessOrder;
    private Node<K, V> oldest;
    private Node<K, V> newest;

    public LinkedHashMap() { this(16); }
    public LinkedHashMap(int capacity) { this(capacity, 0.75f); }
    public LinkedHashMap(int capacity, float load) { this(capacity, load, false); }

    public LinkedHashMap(int capacity, float load, boolean accessOrder) {
        super(capacity, load);
        this.accessOrder = accessOrder;
    }

    public LinkedHashMap(Map<? extends K, ? extends V> others) {
        this();
        putAll(others);
    }

    protected boolean removeEldestEntry(Entry<K, V> eldest) { return false; }

    public void clear() {
        super.clear();
        oldest = newest = null;
    }

    Node<K, V> after(Node<K, V> node) { return node == null ? oldest : node.newer; }

    void added(Node<K, V> node) {
        link(node);
        if (removeEldestEntry(oldest)) remove(oldest.key);
    }

    void used(Node<K, V> node) {
        if (!accessOrder || node == newest) return;
        removed(node);
        link(node);
        changes++;
    }

    void removed(Node<K, V> node) {
        if (node.older == null) oldest = node.newer;
        else node.older.newer = node.newer;
        if (node.newer == null) newest = node.older;
        else node.newer.older = node.older;
    }

    private void link(Node<K, V> node) {
        node.older = newest;
        node.newer = null;
        if (newest == null) oldest = node;
        else newest.newer = node;
        newest = node;
    }

    public Object clone() {
        LinkedHashMap<K, V> copy = new LinkedHashMap<>(16, 0.75f, accessOrder);
        copy.putAll(this);
        return copy;
    }
}
