package java.util;

import java.io.Serializable;

public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Serializable {
    /** A ring, whose length is a power of two. */
    private Object[] ring = new Object[16];
    private int head;
    private int size;
    private int changes;

    public ArrayDeque() {}
    public ArrayDeque(int capacity) {}
    public ArrayDeque(Collection<? extends E> others) { addAll(others); }

    public int size() { return size; }
    public E getFirst() { return at(0); }
    public E getLast() { return at(size - 1); }
    public Iterator<E> iterator() { return new Cursor(0, 1); }
    public Iterator<E> descendingIterator() { return new Cursor(size - 1, -1); }
    private int slot(int index) { return head + index & ring.length - 1; }

    @SuppressWarnings("unchecked")
    private E at(int index) {
        if (size == 0) throw new NoSuchElementException();
        return (E) ring[slot(index)];
    }

    private void makeRoom(E element) {
        if (element == null) throw new NullPointerException();
        changes++;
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
        changes++;
        ring[head] = null;
        head = slot(1);
        size--;
        return first;
    }

    public E removeLast() {
        E last = at(size - 1);
        changes++;
        ring[slot(--size)] = null;
        return last;
    }

    public void clear() {
        while (size > 0) removeLast();
    }

    private final class Cursor implements Iterator<E> {
        private final int direction;
        private int next;
        private int last = -1;
        private int remaining = size;
        private int expected = changes;

        Cursor(int first, int direction) {
            next = first;
            this.direction = direction;
        }

        /** What the JDK does then depends on where the elements lie in its array. */
        private void refuseChanges() {
            if (expected != changes) throw System.lacks("iteration over an ArrayDeque that changes meanwhile");
        }

        public boolean hasNext() { return remaining > 0; }

        public E next() {
            if (remaining == 0) throw new NoSuchElementException();
            refuseChanges();
            remaining--;
            last = next;
            next += direction;
            return at(last);
        }

        public void remove() {
            if (last < 0) throw new IllegalStateException();
            refuseChanges();
            for (int i = last + 1; i < size; i++) ring[slot(i - 1)] = ring[slot(i)];
            removeLast();
            if (direction > 0) next--;
            last = -1;
            expected = changes;
        }
    }

    public ArrayDeque<E> clone() { return new ArrayDeque<>(this); }
}
