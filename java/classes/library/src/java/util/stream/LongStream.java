package java.util.stream;

import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/** A stream of boxes underneath. */
public interface LongStream {
    Stream<Long> boxed();

    private static LongStream unboxed(Stream<Long> boxes) { return () -> boxes; }

    static LongStream empty() { return unboxed(Stream.empty()); }
    static LongStream of(long value) { return unboxed(Stream.of(value)); }
    static LongStream of(long... values) { return Arrays.stream(values); }
    static LongStream generate(LongSupplier maker) { return unboxed(Stream.generate(maker::getAsLong)); }
    static LongStream iterate(long seed, LongUnaryOperator next) { return unboxed(Stream.iterate(seed, next::applyAsLong)); }
    static LongStream iterate(long seed, LongPredicate goesOn, LongUnaryOperator next) { return iterate(seed, next).takeWhile(goesOn); }
    static LongStream concat(LongStream a, LongStream b) { return unboxed(Stream.concat(a.boxed(), b.boxed())); }
    static LongStream range(long start, long end) { return start < end ? rangeClosed(start, end - 1) : empty(); }

    static LongStream rangeClosed(long first, long last) {
        long[] next = {first};
        Stage<Long> values = Source.stream(sink -> Source.offer(sink, next[0], first <= last) && next[0]++ != last);
        return unboxed(values.sized(() -> first <= last ? 1L + last - first : 0));
    }

    default LongStream filter(LongPredicate wanted) { return unboxed(boxed().filter(wanted::test)); }
    default LongStream takeWhile(LongPredicate wanted) { return unboxed(boxed().takeWhile(wanted::test)); }
    default LongStream dropWhile(LongPredicate unwanted) { return unboxed(boxed().dropWhile(unwanted::test)); }
    default LongStream map(LongUnaryOperator change) { return unboxed(boxed().map(change::applyAsLong)); }
    default LongStream peek(LongConsumer action) { return unboxed(boxed().peek(action::accept)); }
    default LongStream limit(long count) { return unboxed(boxed().limit(count)); }
    default LongStream skip(long count) { return unboxed(boxed().skip(count)); }
    default LongStream sorted() { return unboxed(boxed().sorted()); }
    default LongStream distinct() { return unboxed(boxed().distinct()); }
    default LongStream parallel() { return this; }
    default LongStream flatMap(LongFunction<? extends LongStream> expand) { return boxed().flatMapToLong(expand::apply); }
    default <U> Stream<U> mapToObj(LongFunction<? extends U> change) { return boxed().map(change::apply); }
    default IntStream mapToInt(LongToIntFunction change) { return boxed().mapToInt(change::applyAsInt); }
    default DoubleStream mapToDouble(LongToDoubleFunction change) { return boxed().mapToDouble(change::applyAsDouble); }
    default DoubleStream asDoubleStream() { return mapToDouble(value -> value); }

    default boolean anyMatch(LongPredicate wanted) { return boxed().anyMatch(wanted::test); }
    default boolean allMatch(LongPredicate wanted) { return boxed().allMatch(wanted::test); }
    default boolean noneMatch(LongPredicate wanted) { return boxed().noneMatch(wanted::test); }
    default void forEach(LongConsumer action) { boxed().forEach(action::accept); }
    default void forEachOrdered(LongConsumer action) { forEach(action); }
    default long reduce(long first, LongBinaryOperator combine) { return boxed().reduce(first, combine::applyAsLong); }
    default OptionalLong reduce(LongBinaryOperator combine) { return new OptionalLong(boxed().reduce(combine::applyAsLong)); }
    default OptionalLong findFirst() { return new OptionalLong(boxed().findFirst()); }
    default OptionalLong findAny() { return findFirst(); }
    default OptionalLong min() { return reduce(Math::min); }
    default OptionalLong max() { return reduce(Math::max); }
    default long sum() { return summaryStatistics().getSum(); }
    default long count() { return boxed().count(); }
    default <R> R collect(Supplier<R> maker, ObjLongConsumer<R> add, BiConsumer<R, R> merge) { return boxed().collect(maker, add::accept, merge); }
    default LongSummaryStatistics summaryStatistics() { return collect(LongSummaryStatistics::new, LongSummaryStatistics::accept, null); }

    default OptionalDouble average() {
        LongSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    default long[] toArray() {
        List<Long> all = boxed().toList();
        long[] values = new long[all.size()];
        Arrays.setAll(values, all::get);
        return values;
    }
}
