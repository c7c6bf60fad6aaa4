package java.util;

public interface NavigableSet<E> extends SortedSet<E> {
    E lower(E element);
    E floor(E element);
    E ceiling(E element);
    E higher(E element);
    E pollFirst();
    E pollLast();
    NavigableSet<E> headSet(E end, boolean inclusive);
    NavigableSet<E> tailSet(E start, boolean inclusive);
    NavigableSet<E> subSet(E start, boolean withStart, E end, boolean withEnd);
    NavigableSet<E> descendingSet();
    Iterator<E> descendingIterator();
}
