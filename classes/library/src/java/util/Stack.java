package java.util;

public class Stack<E> extends AbstractList<E> implements RandomAccess {
    private final ArrayList<E> elements = new ArrayList<>();

    public int size() { return elements.size(); }
    public boolean empty() { return isEmpty(); }
    public E get(int index) { return elements.get(index); }
    public E set(int index, E element) { return elements.set(index, element); }
    public synchronized void add(int index, E element) { elements.add(index, element); }
    public synchronized boolean add(E element) { return elements.add(element); }
    public synchronized E remove(int index) { return elements.remove(index); }
    public synchronized E peek() { return get(top()); }
    public synchronized E pop() { return remove(top()); }
    public synchronized int search(Object element) { return contains(element) ? size() - lastIndexOf(element) : -1; }

    public E push(E element) {
        add(element);
        return element;
    }

    private int top() {
        if (isEmpty()) throw new EmptyStackException();
        return size() - 1;
    }
}
