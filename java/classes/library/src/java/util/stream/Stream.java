package java.util.stream;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** Sequential and lazy: each operation pulls from the iterator of the one before it. */
public interface Stream<T> {
    Iterator<T> iterator();

    /** It asks for the elements only once they are needed. Public for the sake of other packages. */
    static <T> Stream<T> over(Iterable<T> elements) {
        return new Stage<>(elements, elements instanceof Collection<T> all ? all::size : Stage.UNKNOWN_SIZE);
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    static <T> Stream<T> of(T... elements) { return Arrays.asList(elements).stream(); }

    static <T> Stream<T> of(T element) { return Collections.singletonList(element).stream(); }
    static <T> Stream<T> empty() { return List.<T>of().stream(); }
    static <T> Stream<T> ofNullable(T element) { return element == null ? empty() : of(element); }
    static <T> Stream<T> generate(Supplier<? extends T> maker) { return Source.stream(sink -> Source.offer(sink, maker.get(), true)); }
    static <T> Stream<T> iterate(T seed, Predicate<? super T> goesOn, UnaryOperator<T> next) { return iterate(seed, next).takeWhile(goesOn); }

    static <T> Stream<T> concat(Stream<? extends T> a, Stream<? extends T> b) {
        Stage<T> first = Stage.link(a);
        Stage<T> second = Stage.link(b);
        Stage<T> both = Source.stream(sink -> {
            Iterator<T> part = first.cursor().hasNext() ? first.cursor() : second.cursor();
            return part.hasNext() && Source.offer(sink, part.next(), true);
        });
        return both.sized(() -> Math.min(first.size.getAsLong(), second.size.getAsLong()) < 0 ? -1 : first.size.getAsLong() + second.size.getAsLong());
    }

    static <T> Stream<T> iterate(T seed, UnaryOperator<T> next) {
        return generate(new Supplier<T>() {
            private T last;
            private boolean hasBegun;

            public T get() {
                last = hasBegun ? next.apply(last) : seed;
                hasBegun = true;
                return last;
            }
        });
    }

    /** Shows each element to {@code step}, until that gives false. */
    private <R> Stage<R> through(BiPredicate<T, Consumer<R>> step) {
        Stage<T> before = Stage.link(this);
        return Source.stream(sink -> before.cursor().hasNext() && step.test(before.cursor().next(), sink));
    }

    private LongSupplier size() { return ((Stage<T>) this).size; }

    private LongSupplier sizeAfter(LongUnaryOperator change) { return () -> size().getAsLong() < 0 ? -1 : change.applyAsLong(size().getAsLong()); }

    /** For a terminal operation. */
    private Iterator<T> consume() { return Stage.<T>link(this).cursor(); }

    default Stream<T> filter(Predicate<? super T> wanted) { return through((element, sink) -> Source.offer(sink, element, wanted.test(element)) | true); }
    default Stream<T> takeWhile(Predicate<? super T> wanted) { return through((element, sink) -> Source.offer(sink, element, wanted.test(element))); }
    default <R> Stream<R> map(Function<? super T, ? extends R> change) { return this.<R>through((element, sink) -> Source.offer(sink, change.apply(element), true)).sized(size()); }
    default Stream<T> distinct() { return filter(new HashSet<T>()::add); }
    default Stream<T> sorted() { return sorted(null); }
    default Stream<T> parallel() { return this; }
    default Stream<T> sequential() { return this; }

    default <R> Stream<R> flatMap(Function<? super T, ? extends Stream<? extends R>> expand) {
        Stage<T> before = Stage.link(this);
        List<Iterator<? extends R>> current = new ArrayList<>(List.of(Collections.emptyIterator()));
        return Source.stream(sink -> {
            if (current.get(0).hasNext()) return Source.offer(sink, current.get(0).next(), true);
            if (!before.cursor().hasNext()) return false;
            Stream<? extends R> part = expand.apply(before.cursor().next());
            if (part != null) current.set(0, Stage.<R>link(part).cursor());
            return true;
        });
    }

    default Stream<T> peek(Consumer<? super T> action) {
        return map(element -> {
            action.accept(element);
            return element;
        });
    }

    default Stream<T> dropWhile(Predicate<? super T> unwanted) {
        boolean[] drops = {true};
        return filter(element -> !(drops[0] = drops[0] && unwanted.test(element)));
    }

    default Stream<T> skip(long count) {
        if (count < 0) throw new IllegalArgumentException(Long.toString(count));
        long[] left = {count};
        Stage<T> rest = through((element, sink) -> Source.offer(sink, element, left[0]-- <= 0) | true);
        return rest.sized(sizeAfter(all -> Math.max(all - count, 0)));
    }

    default Stream<T> limit(long count) {
        if (count < 0) throw new IllegalArgumentException(Long.toString(count));
        long[] left = {count};
        Stage<T> before = Stage.link(this);
        Stage<T> start = Source.stream(sink -> left[0]-- > 0 && before.cursor().hasNext() && Source.offer(sink, before.cursor().next(), true));
        return start.sized(sizeAfter(all -> Math.min(all, count)));
    }

    default Stream<T> sorted(Comparator<? super T> order) {
        Stage<T> before = Stage.link(this);
        return new Stage<>(() -> {
            List<T> all = new ArrayList<>();
            before.cursor().forEachRemaining(all::add);
            all.sort(order);
            return all.iterator();
        }, before.size);
    }

    default IntStream mapToInt(ToIntFunction<? super T> change) {
        Stream<Integer> boxes = map(change::applyAsInt);
        return () -> boxes;
    }

    default IntStream flatMapToInt(Function<? super T, ? extends IntStream> expand) { return map(expand).flatMap(IntStream::boxed).mapToInt(box -> box); }

    default LongStream mapToLong(ToLongFunction<? super T> change) {
        Stream<Long> boxes = map(change::applyAsLong);
        return () -> boxes;
    }

    default LongStream flatMapToLong(Function<? super T, ? extends LongStream> expand) { return map(expand).flatMap(LongStream::boxed).mapToLong(box -> box); }

    default DoubleStream mapToDouble(ToDoubleFunction<? super T> change) {
        Stream<Double> boxes = map(change::applyAsDouble);
        return () -> boxes;
    }

    default DoubleStream flatMapToDouble(Function<? super T, ? extends DoubleStream> expand) { return map(expand).flatMap(DoubleStream::boxed).mapToDouble(box -> box); }

    default void forEach(Consumer<? super T> action) { consume().forEachRemaining(action); }
    default void forEachOrdered(Consumer<? super T> action) { forEach(action); }
    default List<T> toList() { return Collections.unmodifiableList(collect(Collectors.<T>toList())); }
    default Object[] toArray() { return toList().toArray(); }
    default Optional<T> findFirst() { return first(consume()); }
    default Optional<T> findAny() { return findFirst(); }
    default boolean anyMatch(Predicate<? super T> wanted) { return filter(wanted).iterator().hasNext(); }
    default boolean allMatch(Predicate<? super T> wanted) { return !anyMatch(wanted.negate()); }
    default boolean noneMatch(Predicate<? super T> wanted) { return !anyMatch(wanted); }
    default Optional<T> min(Comparator<? super T> order) { return reduce(BinaryOperator.minBy(order)); }
    default Optional<T> max(Comparator<? super T> order) { return reduce(BinaryOperator.maxBy(order)); }
    default T reduce(T first, BinaryOperator<T> combine) { return reduce(first, combine, combine); }

    private Optional<T> first(Iterator<T> each) { return each.hasNext() ? Optional.of(each.next()) : Optional.empty(); }

    /** As in the JDK, no stage runs if the size is known. */
    default long count() {
        long known = size().getAsLong();
        if (known < 0) return mapToLong(element -> 1).sum();
        Stage.link(this);
        return known;
    }

    default Optional<T> reduce(BinaryOperator<T> combine) {
        Iterator<T> each = consume();
        if (!each.hasNext()) return Optional.empty();
        T total = each.next();
        while (each.hasNext()) total = combine.apply(total, each.next());
        return Optional.of(total);
    }

    default <A> A[] toArray(IntFunction<A[]> maker) {
        List<T> all = toList();
        return all.toArray(maker.apply(all.size()));
    }

    default <U> U reduce(U first, BiFunction<U, ? super T, U> add, BinaryOperator<U> merge) {
        U total = first;
        for (Iterator<T> each = consume(); each.hasNext(); ) total = add.apply(total, each.next());
        return total;
    }

    default <R> R collect(Supplier<R> maker, BiConsumer<R, ? super T> add, BiConsumer<R, R> merge) {
        R all = maker.get();
        forEach(element -> add.accept(all, element));
        return all;
    }

    default <R, A> R collect(Collector<? super T, A, R> collector) {
        return collector.finisher().apply(collect(collector.supplier(), collector.accumulator(), null));
    }
}
