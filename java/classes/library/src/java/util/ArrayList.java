package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

public class ArrayList<E> extends AbstractList<E> implements RandomAccess, Cloneable, Serializable {
    private Object[] elements;
    private int size;

    public ArrayList() { elements = new Object[10]; }

    public ArrayList(int capacity) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        elements = new Object[capacity];
    }

    public ArrayList(Collection<? extends E> others) {
        elements = others.toArray(new Object[others.size()]);
        size = elements.length;
    }

    public int size() { return size; }
    public Object clone() { return new ArrayList<>(this); }
    public Object[] toArray() { return Arrays.copyOf(elements, size); }
    public void trimToSize() { elements = Arrays.copyOf(elements, size); }

    public void ensureCapacity(int capacity) {
        if (capacity > elements.length) elements = Arrays.copyOf(elements, Math.max(capacity, size + (size >> 1) + 4));
    }

    @SuppressWarnings("unchecked")
    public E get(int index) { return (E) elements[Objects.checkIndex(index, size)]; }

    public E set(int index, E element) {
        E old = get(index);
        elements[index] = element;
        return old;
    }

    public boolean add(E element) {
        insert(size, element);
        return true;
    }

    public void add(int index, E element) { insert(position(index), element); }

    private void insert(int index, E element) {
        if (size == elements.length) ensureCapacity(size + 1);
        if (index < size) System.arraycopy(elements, index, elements, index + 1, size - index);
        elements[index] = element;
        size++;
        modCount++;
    }

    public E remove(int index) {
        E old = get(index);
        if (index < --size) System.arraycopy(elements, index + 1, elements, index, size - index);
        elements[size] = null;
        modCount++;
        return old;
    }

    /** Allocates nothing, so that it can free a full heap. */
    public void clear() {
        while (size > 0) elements[--size] = null;
        modCount++;
    }

    public void forEach(Consumer<? super E> action) {
        int before = modCount;
        for (int i = 0; i < size && modCount == before; i++) action.accept(get(i));
        Modifications.expect(this, before);
    }

    public void sort(Comparator<? super E> order) {
        super.sort(order);
        modCount++;
    }

    public void replaceAll(UnaryOperator<E> change) {
        int before = modCount;
        for (int i = 0; i < size && modCount == before; i++) set(i, change.apply(get(i)));
        Modifications.expect(this, before);
        modCount++;
    }
}
