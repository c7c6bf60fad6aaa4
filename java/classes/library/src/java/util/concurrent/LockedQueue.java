package java.util.concurrent;

import java.util.AbstractCollection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;

/** A queue of limited size behind a lock. */
class LockedQueue<E> extends AbstractCollection<E> implements BlockingQueue<E> {
    private final ArrayDeque<E> elements = new ArrayDeque<>();
    private final int capacity;

    LockedQueue(int capacity) {
        if (capacity <= 0) throw new IllegalArgumentException();
        this.capacity = capacity;
    }

    /** Wakes those that wait for a change. */
    private <T> T changed(T result) {
        notifyAll();
        return result;
    }

    public int size() { return elements.size(); }
    public int remainingCapacity() { return capacity - size(); }
    public synchronized Iterator<E> iterator() { return new Snapshot<>(new ArrayList<>(elements), this::remove); }
    public synchronized E peek() { return elements.peek(); }
    public synchronized E element() { return elements.element(); }
    public synchronized E poll() { return changed(elements.poll()); }
    public synchronized E remove() { return changed(elements.remove()); }
    public synchronized boolean remove(Object element) { return changed(elements.remove(element)); }
    public synchronized boolean offer(E element) { return size() < capacity && changed(elements.add(element)); }
    public synchronized void put(E element) throws InterruptedException { Waiting.until(this, () -> offer(element)); }

    public synchronized boolean offer(E element, long time, TimeUnit unit) throws InterruptedException {
        return Waiting.until(this, () -> offer(element), time, unit);
    }

    public boolean add(E element) {
        if (!offer(element)) throw new IllegalStateException("Queue full");
        return true;
    }

    public synchronized E take() throws InterruptedException {
        Waiting.until(this, () -> !isEmpty());
        return poll();
    }

    public synchronized E poll(long time, TimeUnit unit) throws InterruptedException {
        Waiting.until(this, () -> !isEmpty(), time, unit);
        return poll();
    }

    public synchronized int drainTo(Collection<? super E> target) {
        int count = size();
        while (!isEmpty()) target.add(poll());
        return count;
    }
}
