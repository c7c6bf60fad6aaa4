package java.util.stream;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;

/** A stream of boxes underneath. */
public interface DoubleStream {
    Stream<Double> boxed();

    private static DoubleStream unboxed(Stream<Double> boxes) { return () -> boxes; }

    static DoubleStream empty() { return unboxed(Stream.empty()); }
    static DoubleStream of(double value) { return unboxed(Stream.of(value)); }
    static DoubleStream of(double... values) { return Arrays.stream(values); }
    static DoubleStream generate(DoubleSupplier maker) { return unboxed(Stream.generate(maker::getAsDouble)); }
    static DoubleStream iterate(double seed, DoubleUnaryOperator next) { return unboxed(Stream.iterate(seed, next::applyAsDouble)); }
    static DoubleStream iterate(double seed, DoublePredicate goesOn, DoubleUnaryOperator next) { return iterate(seed, next).takeWhile(goesOn); }
    static DoubleStream concat(DoubleStream a, DoubleStream b) { return unboxed(Stream.concat(a.boxed(), b.boxed())); }

    default DoubleStream filter(DoublePredicate wanted) { return unboxed(boxed().filter(wanted::test)); }
    default DoubleStream takeWhile(DoublePredicate wanted) { return unboxed(boxed().takeWhile(wanted::test)); }
    default DoubleStream dropWhile(DoublePredicate unwanted) { return unboxed(boxed().dropWhile(unwanted::test)); }
    default DoubleStream map(DoubleUnaryOperator change) { return unboxed(boxed().map(change::applyAsDouble)); }
    default DoubleStream peek(DoubleConsumer action) { return unboxed(boxed().peek(action::accept)); }
    default DoubleStream limit(long count) { return unboxed(boxed().limit(count)); }
    default DoubleStream skip(long count) { return unboxed(boxed().skip(count)); }
    default DoubleStream sorted() { return unboxed(boxed().sorted()); }
    default DoubleStream distinct() { return unboxed(boxed().distinct()); }
    default DoubleStream parallel() { return this; }
    default DoubleStream flatMap(DoubleFunction<? extends DoubleStream> expand) { return boxed().flatMapToDouble(expand::apply); }
    default <U> Stream<U> mapToObj(DoubleFunction<? extends U> change) { return boxed().map(change::apply); }
    default IntStream mapToInt(DoubleToIntFunction change) { return boxed().mapToInt(change::applyAsInt); }
    default LongStream mapToLong(DoubleToLongFunction change) { return boxed().mapToLong(change::applyAsLong); }

    default boolean anyMatch(DoublePredicate wanted) { return boxed().anyMatch(wanted::test); }
    default boolean allMatch(DoublePredicate wanted) { return boxed().allMatch(wanted::test); }
    default boolean noneMatch(DoublePredicate wanted) { return boxed().noneMatch(wanted::test); }
    default void forEach(DoubleConsumer action) { boxed().forEach(action::accept); }
    default void forEachOrdered(DoubleConsumer action) { forEach(action); }
    default double reduce(double first, DoubleBinaryOperator combine) { return boxed().reduce(first, combine::applyAsDouble); }
    default OptionalDouble reduce(DoubleBinaryOperator combine) { return new OptionalDouble(boxed().reduce(combine::applyAsDouble)); }
    default OptionalDouble findFirst() { return new OptionalDouble(boxed().findFirst()); }
    default OptionalDouble findAny() { return findFirst(); }
    default OptionalDouble min() { return reduce(Math::min); }
    default OptionalDouble max() { return reduce(Math::max); }
    default double sum() { return summaryStatistics().getSum(); }
    default long count() { return boxed().count(); }
    default <R> R collect(Supplier<R> maker, ObjDoubleConsumer<R> add, BiConsumer<R, R> merge) { return boxed().collect(maker, add::accept, merge); }
    default DoubleSummaryStatistics summaryStatistics() { return collect(DoubleSummaryStatistics::new, DoubleSummaryStatistics::accept, null); }

    default OptionalDouble average() {
        DoubleSummaryStatistics all = summaryStatistics();
        return all.getCount() == 0 ? OptionalDouble.empty() : OptionalDouble.of(all.getAverage());
    }

    default double[] toArray() {
        List<Double> all = boxed().toList();
        double[] values = new double[all.size()];
        Arrays.setAll(values, all::get);
        return values;
    }
}
