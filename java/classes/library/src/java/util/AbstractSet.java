package java.util;

public abstract class AbstractSet<E> extends AbstractCollection<E> implements Set<E> {
    protected AbstractSet() {}

    public boolean equals(Object other) { return other instanceof Set<?> set && set.size() == size() && containsAll(set); }

    public int hashCode() {
        int hash = 0;
        for (E element : this) hash += Objects.hashCode(element);
        return hash;
    }

    /** It asks the larger of the two, which matters if they compare elements differently. */
    public boolean removeAll(Collection<?> others) {
        if (size() <= others.size()) return super.removeAll(others);
        boolean changed = false;
        for (Object other : others) changed |= remove(other);
        return changed;
    }
}
