package java.util;

import java.util.function.Consumer;

public class Vector<E> extends LockedList<E> {
    public Vector() { super(new ArrayList<>()); }
    public Vector(int capacity) { super(new ArrayList<>(capacity)); }
    public Vector(Collection<? extends E> others) { super(new ArrayList<>(others)); }

    public void addElement(E element) { add(element); }
    public synchronized E get(int index) { return super.get(existing(index)); }
    public synchronized E set(int index, E element) { return super.set(existing(index), element); }
    public synchronized E remove(int index) { return super.remove(existing(index)); }
    public synchronized E firstElement() { return get(present(0)); }
    public synchronized E lastElement() { return get(present(size() - 1)); }

    private int present(int index) {
        if (isEmpty()) throw new NoSuchElementException();
        return index;
    }

    public synchronized E elementAt(int index) {
        if (index >= size()) throw new ArrayIndexOutOfBoundsException(index + " >= " + size());
        return get(index);
    }

    public synchronized void forEach(Consumer<? super E> action) {
        int before = changes();
        super.forEach(action);
        Modifications.expect(this, before);
    }

    private int existing(int index) {
        if (index < 0 || index >= size()) throw new ArrayIndexOutOfBoundsException(index);
        return index;
    }
}
