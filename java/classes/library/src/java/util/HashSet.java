package java.util;

import java.io.Serializable;

public class HashSet<E> extends KeySet<E> implements Serializable {
    HashSet(HashMap<E, Object> map) { super(map, true); }

    public HashSet() { this(16); }
    public HashSet(int capacity) { this(capacity, 0.75f); }
    public HashSet(int capacity, float load) { this(new HashMap<E, Object>(capacity, load)); }

    public HashSet(Collection<? extends E> others) {
        this(Math.max(others.size() * 4 / 3 + 1, 16));
        addAll(others);
    }

    public Object clone() { return new HashSet<>(this); }
}
