package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A binary heap. */
public class PriorityQueue<E> extends AbstractCollection<E> implements Queue<E>, Serializable {
    private final ArrayList<E> heap = new ArrayList<>();
    private final Comparator<? super E> order;

    public PriorityQueue() { this(1, null); }
    public PriorityQueue(int capacity) { this(capacity, null); }
    public PriorityQueue(Comparator<? super E> order) { this(1, order); }

    public PriorityQueue(int capacity, Comparator<? super E> order) {
        if (capacity < 1) throw new IllegalArgumentException();
        this.order = order;
    }

    public PriorityQueue(PriorityQueue<? extends E> others) { this((Collection<? extends E>) others); }

    @SuppressWarnings("unchecked")
    public PriorityQueue(Collection<? extends E> others) {
        order = others instanceof PriorityQueue<?> queue ? (Comparator<? super E>) queue.order
                : others instanceof SortedSet<?> set ? (Comparator<? super E>) set.comparator() : null;
        heap.addAll(others);
        for (int i = size() / 2 - 1; i >= 0; i--) sink(i, heap.get(i));
    }

    public int size() { return heap.size(); }
    public void clear() { heap.clear(); }
    public boolean offer(E element) { return add(element); }
    public E peek() { return isEmpty() ? null : heap.get(0); }
    public E poll() { return isEmpty() ? null : removeAt(0); }

    public E element() {
        if (isEmpty()) throw new NoSuchElementException();
        return peek();
    }

    public E remove() {
        element();
        return poll();
    }

    public boolean add(E element) {
        Objects.requireNonNull(element);
        // Even a first element must be comparable.
        if (order == null) Objects.requireNonNull((Comparable<?>) element);
        heap.add(element);
        rise(size() - 1, element);
        return true;
    }

    public boolean remove(Object element) {
        int index = heap.indexOf(element);
        if (index >= 0) removeAt(index);
        return index >= 0;
    }

    public boolean removeIf(Predicate<? super E> unwanted) {
        boolean changed = heap.removeIf(unwanted);
        for (int i = size() / 2 - 1; i >= 0; i--) sink(i, heap.get(i));
        return changed;
    }

    private E removeAt(int index) {
        E old = heap.get(index);
        E last = heap.remove(size() - 1);
        if (index < size()) {
            sink(index, last);
            if (heap.get(index) == last) rise(index, last);
        }
        return old;
    }

    private void rise(int at, E element) {
        for (; at > 0 && Sorting.compare(order, element, heap.get(at - 1 >> 1)) < 0; at = at - 1 >> 1) {
            heap.set(at, heap.get(at - 1 >> 1));
        }
        heap.set(at, element);
    }

    private void sink(int at, E element) {
        for (int child; (child = 2 * at + 1) < size(); at = child) {
            if (child + 1 < size() && Sorting.compare(order, heap.get(child), heap.get(child + 1)) > 0) child++;
            if (Sorting.compare(order, element, heap.get(child)) <= 0) break;
            heap.set(at, heap.get(child));
        }
        heap.set(at, element);
    }

    public Comparator<? super E> comparator() { return order; }

    public Iterator<E> iterator() {
        Iterator<E> each = heap.iterator();
        return new Iterator<>() {
            private int given;

            public boolean hasNext() { return given < size(); }
            public void remove() { throw System.lacks("removal through the iterator of a PriorityQueue"); }

            public E next() {
                given++;
                return each.next();
            }
        };
    }

    public void forEach(Consumer<? super E> action) { heap.forEach(action); }
}
