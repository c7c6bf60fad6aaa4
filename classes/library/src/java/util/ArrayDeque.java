package java.util;

import java.io.Serializable;

public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Serializable {
    /** A ring, whose length is a power of two. */
    private Object[] ring = new Object[16];
    private int head;
    private int size;

    public ArrayDeque() {}
    public ArrayDeque(int capacity) {}
    public ArrayDeque(Collection<? extends E> others) { addAll(others); }

    public int size() { return size; }
    public E getFirst() { return at(0); }
    public E getLast() { return at(size - 1); }
    public Iterator<E> iterator() { return new View().iterator(); }
    public Iterator<E> descendingIterator() { return new Backwards<>(new View().listIterator(size)); }
    private int slot(int index) { return head + index & ring.length - 1; }

    @SuppressWarnings("unchecked")
    private E at(int index) {
        if (size == 0) throw new NoSuchElementException();
        return (E) ring[slot(index)];
    }

    private void makeRoom(E element) {
        if (element == null) throw new NullPointerException();
        if (size < ring.length) return;
        Object[] larger = new Object[size * 2];
        System.arraycopy(ring, head, larger, 0, size - head);
        System.arraycopy(ring, 0, larger, size - head, head);
        ring = larger;
        head = 0;
    }

    public boolean add(E element) {
        addLast(element);
        return true;
    }

    public void addFirst(E element) {
        makeRoom(element);
        ring[head = slot(-1)] = element;
        size++;
    }

    public void addLast(E element) {
        makeRoom(element);
        ring[slot(size++)] = element;
    }

    public E removeFirst() {
        E first = at(0);
        ring[head] = null;
        head = slot(1);
        size--;
        return first;
    }

    public E removeLast() {
        E last = at(size - 1);
        ring[slot(--size)] = null;
        return last;
    }

    public void clear() {
        while (size > 0) removeLast();
    }

    private final class View extends AbstractList<E> {
        public int size() { return size; }
        public E get(int index) { return at(index); }

        public E remove(int index) {
            E old = at(index);
            for (int i = index + 1; i < size; i++) ring[slot(i - 1)] = ring[slot(i)];
            removeLast();
            return old;
        }
    }

    public ArrayDeque<E> clone() { return new ArrayDeque<>(this); }
}
