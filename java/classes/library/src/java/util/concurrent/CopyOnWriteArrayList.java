package java.util.concurrent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LockedList;
import java.util.stream.Stream;

/** It copies for each iterator rather than for each write, which shows the same. */
public class CopyOnWriteArrayList<E> extends LockedList<E> {
    public CopyOnWriteArrayList() { super(new ArrayList<>()); }
    public CopyOnWriteArrayList(Collection<? extends E> others) { super(new ArrayList<>(others)); }

    public synchronized boolean addIfAbsent(E element) { return !contains(element) && add(element); }

    public Stream<E> stream() { return new ArrayList<>(this).stream(); }

    @SuppressWarnings("unchecked")
    public Iterator<E> iterator() { return Collections.unmodifiableList(Arrays.asList((E[]) toArray())).iterator(); }
}
