package java.util.stream;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/** A stream of boxes underneath. */
public interface IntStream {
    Stream<Integer> boxed();

    private static IntStream unboxed(Stream<Integer> boxes) { return () -> boxes; }

    static IntStream empty() { return unboxed(Stream.empty()); }
    static IntStream of(int value) { return unboxed(Stream.of(value)); }
    static IntStream of(int... values) { return Arrays.stream(values); }
    static IntStream generate(IntSupplier maker) { return unboxed(Stream.generate(maker::getAsInt)); }
    static IntStream iterate(int seed, IntUnaryOperator next) { return unboxed(Stream.iterate(seed, next::applyAsInt)); }
    static IntStream iterate(int seed, IntPredicate goesOn, IntUnaryOperator next) { return iterate(seed, next).takeWhile(goesOn); }
    static IntStream concat(IntStream a, IntStream b) { return unboxed(Stream.concat(a.boxed(), b.boxed())); }
    static IntStream range(int start, int end) { return start < end ? rangeClosed(start, end - 1) : empty(); }

    static IntStream rangeClosed(int first, int last) {
        int[] next = {first};
        Stage<Integer> values = Source.stream(sink -> Source.offer(sink, next[0], first <= last) && next[0]++ != last);
        return unboxed(values.sized(() -> first <= last ? 1L + last - first : 0));
    }

    default IntStream filter(IntPredicate wanted) { return unboxed(boxed().filter(wanted::test)); }
    default IntStream takeWhile(IntPredicate wanted) { return unboxed(boxed().takeWhile(wanted::test)); }
    default IntStream dropWhile(IntPredicate unwanted) { return unboxed(boxed().dropWhile(unwanted::test)); }
    default IntStream map(IntUnaryOperator change) { return unboxed(boxed().map(change::applyAsInt)); }
    default IntStream peek(IntConsumer action) { return unboxed(boxed().peek(action::accept)); }
    default IntStream limit(long count) { return unboxed(boxed().limit(count)); }
    default IntStream skip(long count) { return unboxed(boxed().skip(count)); }
    default IntStream sorted() { return unboxed(boxed().sorted()); }
    default IntStream distinct() { return unboxed(boxed().distinct()); }
    default IntStream parallel() { return this; }
    default IntStream flatMap(IntFunction<? extends IntStream> expand) { return boxed().flatMapToInt(expand::apply); }
    default <U> Stream<U> mapToObj(IntFunction<? extends U> change) { return boxed().map(change::apply); }
    default LongStream mapToLong(IntToLongFunction change) { return boxed().mapToLong(change::applyAsLong); }
    default LongStream asLongStream() { return mapToLong(value -> value); }
    default DoubleStream mapToDouble(IntToDoubleFunction change) { return boxed().mapToDouble(change::applyAsDouble); }
    default DoubleStream asDoubleStream() { return mapToDouble(value -> value); }

    default boolean anyMatch(IntPredicate wanted) { return boxed().anyMatch(wanted::test); }
    default boolean allMatch(IntPredicate wanted) { return boxed().allMatch(wanted::test); }
    default boolean noneMatch(IntPredicate wanted) { return boxed().noneMatch(wanted::test); }
    default void forEach(IntConsumer action) { boxed().forEach(action::accept); }
    default void forEachOrdered(IntConsumer action) { forEach(action); }
    default int reduce(int first, IntBinaryOperator combine) { return boxed().reduce(first, combine::applyAsInt); }
    default OptionalInt reduce(IntBinaryOperator combine) { return new OptionalInt(boxed().reduce(combine::applyAsInt)); }
    default OptionalInt findFirst() { return new OptionalInt(boxed().findFirst()); }
    default OptionalInt findAny() { return findFirst(); }
    default OptionalInt min() { return reduce(Math::min); }
    default OptionalInt max() { return reduce(Math::max); }
    default int sum() { return (int) summaryStatistics().getSum(); }
    default long count() { return boxed().count(); }
    default <R> R collect(Supplier<R> maker, ObjIntConsumer<R> add, BiConsumer<R, R> merge) { return boxed().collect(maker, add::accept, merge); }
    default IntSummaryStatistics summaryStatistics() { return collect(IntSummaryStatistics::new, IntSummaryStatistics::accept, null); }

    default OptionalDouble average() {
        IntSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    default int[] toArray() {
        List<Integer> all = boxed().toList();
        int[] values = new int[all.size()];
        Arrays.setAll(values, all::get);
        return values;
    }
}
