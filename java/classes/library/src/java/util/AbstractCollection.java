package java.util;

import java.util.function.Predicate;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public boolean isEmpty() { return size() == 0; }
    public boolean add(E element) { throw new UnsupportedOperationException(); }
    public boolean contains(Object element) { return after(element) != null; }
    public boolean removeAll(Collection<?> others) { return removeWhere(others, true); }
    public boolean retainAll(Collection<?> others) { return removeWhere(others, false); }
    public void clear() { retainAll(List.of()); }
    public Object[] toArray() { return toArray(new Object[size()]); }

    private Iterator<E> after(Object element) {
        for (Iterator<E> each = iterator(); each.hasNext(); ) {
            if (Objects.equals(element, each.next())) return each;
        }
        return null;
    }

    public boolean remove(Object element) {
        Iterator<E> found = after(element);
        if (found != null) found.remove();
        return found != null;
    }

    private boolean removeWhere(Collection<?> others, boolean contained) {
        return removeIf(new Predicate<E>() {
            public boolean test(E element) { return others.contains(element) == contained; }
        });
    }

    public boolean containsAll(Collection<?> others) {
        for (Object other : others) {
            if (!contains(other)) return false;
        }
        return true;
    }

    @SuppressWarnings("unchecked")
    public boolean addAll(Collection<? extends E> others) {
        boolean changed = false;
        for (Object other : others.toArray()) changed |= add((E) other);
        return changed;
    }

    public <T> T[] toArray(T[] array) {
        if (array.length < size()) array = Arrays.copyOf(array, size());
        Object[] slots = array;
        int at = 0;
        for (E element : this) slots[at++] = element;
        if (at < slots.length) slots[at] = null;
        return array;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        for (E element : this) text.add(element == this ? "(this Collection)" : String.valueOf(element));
        return text.toString();
    }
}
