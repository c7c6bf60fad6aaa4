package java.util;

import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

public interface Collection<E> extends Iterable<E> {
    int size();
    boolean isEmpty();
    boolean contains(Object element);
    boolean containsAll(Collection<?> others);
    boolean add(E element);
    boolean addAll(Collection<? extends E> others);
    boolean remove(Object element);
    boolean removeAll(Collection<?> others);
    boolean retainAll(Collection<?> others);
    void clear();
    Object[] toArray();
    <T> T[] toArray(T[] array);

    default <T> T[] toArray(IntFunction<T[]> maker) { return toArray(maker.apply(0)); }

    default boolean removeIf(Predicate<? super E> unwanted) {
        int before = size();
        for (Iterator<E> each = iterator(); each.hasNext(); ) {
            if (unwanted.test(each.next())) each.remove();
        }
        return size() != before;
    }

    default Stream<E> stream() { return Stream.over(Modifications.watched(this)); }
    default Stream<E> parallelStream() { return stream(); }
}
