package java.util;

public class LinkedHashSet<E> extends HashSet<E> {
    public LinkedHashSet() { this(16); }
    public LinkedHashSet(int capacity) { super(new LinkedHashMap<E, Object>(capacity)); }

    public LinkedHashSet(Collection<? extends E> others) {
        this();
        addAll(others);
    }

    public Object clone() { return new LinkedHashSet<>(this); }
}
