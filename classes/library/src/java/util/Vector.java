package java.util;

public class Vector<E> extends LockedList<E> {
    public Vector() { super(new ArrayList<>()); }
    public Vector(int capacity) { super(new ArrayList<>(capacity)); }
    public Vector(Collection<? extends E> others) { super(new ArrayList<>(others)); }

    public void addElement(E element) { add(element); }
    public E elementAt(int index) { return get(index); }
    public synchronized E firstElement() { return get(present(0)); }
    public synchronized E lastElement() { return get(present(size() - 1)); }

    private int present(int index) {
        if (isEmpty()) throw new NoSuchElementException();
        return index;
    }
}
