package java.util;

import java.io.Serializable;

public class TreeSet<E> extends KeySet<E> implements NavigableSet<E>, Serializable {
    TreeSet(NavigableMap<E, ?> map, boolean growing) { super(map, growing); }

    public TreeSet() { this((Comparator<E>) null); }
    public TreeSet(Comparator<? super E> order) { this(new TreeMap<E, Object>(order), true); }

    public TreeSet(Collection<? extends E> others) {
        this();
        addAll(others);
    }

    public TreeSet(SortedSet<E> others) {
        this(others.comparator());
        addAll(others);
    }

    private NavigableMap<E, Object> sorted() { return (NavigableMap<E, Object>) map; }
    private NavigableSet<E> view(NavigableMap<E, Object> part) { return new TreeSet<>(part, growing); }

    public E first() { return sorted().firstKey(); }
    public E last() { return sorted().lastKey(); }
    public E lower(E element) { return sorted().lowerKey(element); }
    public E floor(E element) { return sorted().floorKey(element); }
    public E ceiling(E element) { return sorted().ceilingKey(element); }
    public E higher(E element) { return sorted().higherKey(element); }
    public E pollFirst() { return isEmpty() ? null : sorted().pollFirstEntry().getKey(); }
    public E pollLast() { return isEmpty() ? null : sorted().pollLastEntry().getKey(); }
    public SortedSet<E> headSet(E end) { return headSet(end, false); }
    public SortedSet<E> tailSet(E start) { return tailSet(start, true); }
    public SortedSet<E> subSet(E start, E end) { return subSet(start, true, end, false); }
    public NavigableSet<E> headSet(E end, boolean inclusive) { return view(sorted().headMap(end, inclusive)); }
    public NavigableSet<E> tailSet(E start, boolean inclusive) { return view(sorted().tailMap(start, inclusive)); }
    public NavigableSet<E> subSet(E start, boolean withStart, E end, boolean withEnd) { return tailSet(start, withStart).headSet(end, withEnd); }
    public NavigableSet<E> descendingSet() { return view(sorted().descendingMap()); }
    public Iterator<E> descendingIterator() { return descendingSet().iterator(); }

    public Comparator<? super E> comparator() { return sorted().comparator(); }
    public Object clone() { return new TreeSet<E>(this); }
}
