package java.util;

/** Every operation follows from those on the two ends. */
public interface Deque<E> extends Queue<E> {
    void addFirst(E element);
    void addLast(E element);
    E removeFirst();
    E removeLast();
    E getFirst();
    E getLast();
    Iterator<E> descendingIterator();

    default E pollFirst() { return isEmpty() ? null : removeFirst(); }
    default E pollLast() { return isEmpty() ? null : removeLast(); }
    default E peekFirst() { return isEmpty() ? null : getFirst(); }
    default E peekLast() { return isEmpty() ? null : getLast(); }
    default boolean offer(E element) { return add(element); }
    default boolean offerLast(E element) { return add(element); }
    default E poll() { return pollFirst(); }
    default E peek() { return peekFirst(); }
    default E remove() { return removeFirst(); }
    default E element() { return getFirst(); }
    default void push(E element) { addFirst(element); }
    default E pop() { return removeFirst(); }

    default boolean offerFirst(E element) {
        addFirst(element);
        return true;
    }

    default boolean removeFirstOccurrence(Object element) { return remove(element); }

    default boolean removeLastOccurrence(Object element) {
        for (Iterator<E> each = descendingIterator(); each.hasNext(); ) {
            if (Objects.equals(element, each.next())) {
                each.remove();
                return true;
            }
        }
        return false;
    }
}
