package java.util;

import java.util.function.Predicate;

/** A list behind a lock. It is public for the sake of {@code java.util.concurrent}. */
public class LockedList<E> extends AbstractList<E> implements RandomAccess {
    private final List<E> list;

    protected LockedList(List<E> list) { this.list = list; }

    int changes() { return Modifications.of(list); }

    public Iterator<E> iterator() { return list.iterator(); }
    public synchronized int size() { return list.size(); }
    public synchronized E get(int index) { return list.get(index); }
    public synchronized E set(int index, E element) { return list.set(index, element); }
    public synchronized boolean add(E element) { return list.add(element); }
    public synchronized void add(int index, E element) { list.add(index, element); }
    public synchronized boolean addAll(Collection<? extends E> others) { return list.addAll(others); }
    public synchronized E remove(int index) { return list.remove(index); }
    public synchronized boolean remove(Object element) { return list.remove(element); }
    public synchronized boolean removeIf(Predicate<? super E> unwanted) { return list.removeIf(unwanted); }
    public synchronized boolean contains(Object element) { return list.contains(element); }
    public synchronized int indexOf(Object element) { return list.indexOf(element); }
    public synchronized void clear() { list.clear(); }
    public synchronized void sort(Comparator<? super E> order) { list.sort(order); }
    public synchronized Object[] toArray() { return list.toArray(); }
    public synchronized String toString() { return list.toString(); }
}
