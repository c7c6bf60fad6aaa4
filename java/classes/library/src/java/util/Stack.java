package java.util;

public class Stack<E> extends Vector<E> {
    public boolean empty() { return isEmpty(); }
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
