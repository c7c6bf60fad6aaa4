package java.util;

import java.io.Serializable;

public class LinkedList<E> extends AbstractList<E> implements Deque<E>, Cloneable, Serializable {
    private static final class Node<E> {
        E element;
        Node<E> previous = this;
        Node<E> next = this;
    }

    /** Closes the ring, at index -1 and at {@code size}. */
    private final Node<E> end = new Node<>();
    private int size;
    /** The node last looked up, from which a walk by index takes one step. */
    private Finger<E> finger;

    private static final class Finger<E> {
        final Node<E> node;
        final int index;

        Finger(Node<E> node, int index) {
            this.node = node;
            this.index = index;
        }
    }

    public LinkedList() {}
    public LinkedList(Collection<? extends E> others) { addAll(others); }

    public int size() { return size; }
    public Object clone() { return new LinkedList<>(this); }
    public E get(int index) { return node(existing(index)).element; }
    public void add(int index, E element) { link(index, node(position(index)), element); }
    public E remove(int index) { return unlink(index, node(existing(index))); }
    public void addFirst(E element) { link(0, end.next, element); }
    public void addLast(E element) { link(size, end, element); }
    public E getFirst() { return present(end.next).element; }
    public E getLast() { return present(end.previous).element; }
    public E removeFirst() { return unlink(0, present(end.next)); }
    public E removeLast() { return unlink(size - 1, present(end.previous)); }
    public Iterator<E> descendingIterator() { return new Backwards<>(listIterator(size)); }

    public boolean add(E element) {
        link(size, end, element);
        return true;
    }

    public E set(int index, E element) {
        Node<E> node = node(existing(index));
        E old = node.element;
        node.element = element;
        return old;
    }

    private int existing(int index) {
        if (index < 0 || index >= size) throw outOfBounds(index);
        return index;
    }

    private Node<E> present(Node<E> node) {
        if (node == end) throw new NoSuchElementException();
        return node;
    }

    private Node<E> node(int index) {
        Node<E> node = end;
        int at = index < size / 2 ? -1 : size;
        Finger<E> near = finger;
        if (near != null && Math.abs(near.index - index) < Math.abs(at - index)) {
            node = near.node;
            at = near.index;
        }
        for (; at < index; at++) node = node.next;
        for (; at > index; at--) node = node.previous;
        finger = new Finger<>(node, index);
        return node;
    }

    private void link(int index, Node<E> next, E element) {
        Node<E> node = new Node<>();
        node.element = element;
        node.next = next;
        node.previous = next.previous;
        next.previous = node.previous.next = node;
        changed(index, 1);
    }

    private E unlink(int index, Node<E> node) {
        node.previous.next = node.next;
        node.next.previous = node.previous;
        changed(index, -1);
        return node.element;
    }

    private void changed(int index, int growth) {
        if (finger != null && finger.index >= index) finger = null;
        size += growth;
        modCount++;
    }

    boolean hasElementAt(int index) { return index < size; }
}
