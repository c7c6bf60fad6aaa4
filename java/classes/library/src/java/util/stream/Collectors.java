package java.util.stream;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

public final class Collectors {
    private Collectors() {}

    private static <T, A, R> Collector<T, A, R> of(Supplier<A> maker, BiConsumer<A, T> add, Function<A, R> finish) {
        return new Collector<>() {
            public Supplier<A> supplier() { return maker; }
            public BiConsumer<A, T> accumulator() { return add; }
            public Function<A, R> finisher() { return finish; }
        };
    }

    /** Keeps all the elements, and gives them to {@code finish} at the end. */
    private static <T, R> Collector<T, ?, R> whole(Function<Stream<T>, R> finish) {
        return Collectors.<T, List<T>, R>of(ArrayList::new, List::add, all -> finish.apply(all.stream()));
    }

    public static <T, C extends Collection<T>> Collector<T, ?, C> toCollection(Supplier<C> maker) { return Collectors.<T, C, C>of(maker, C::add, all -> all); }
    public static <T> Collector<T, ?, List<T>> toList() { return toCollection(ArrayList::new); }
    public static <T> Collector<T, ?, Set<T>> toSet() { return toCollection(HashSet::new); }
    public static <T> Collector<T, ?, List<T>> toUnmodifiableList() { return whole(all -> List.copyOf(all.toList())); }
    public static <T> Collector<T, ?, Long> counting() { return whole(Stream::count); }
    public static <T> Collector<T, ?, Optional<T>> minBy(Comparator<? super T> order) { return whole(all -> all.min(order)); }
    public static <T> Collector<T, ?, Optional<T>> maxBy(Comparator<? super T> order) { return whole(all -> all.max(order)); }
    public static <T> Collector<T, ?, T> reducing(T first, BinaryOperator<T> combine) { return whole(all -> all.reduce(first, combine)); }
    public static <T> Collector<T, ?, Optional<T>> reducing(BinaryOperator<T> combine) { return whole(all -> all.reduce(combine)); }
    public static Collector<CharSequence, ?, String> joining() { return joining(""); }
    public static Collector<CharSequence, ?, String> joining(CharSequence separator) { return joining(separator, "", ""); }
    public static <T> Collector<T, ?, Integer> summingInt(ToIntFunction<? super T> part) { return whole(all -> all.mapToInt(part).sum()); }
    public static <T> Collector<T, ?, Double> averagingInt(ToIntFunction<? super T> part) { return whole(all -> all.mapToInt(part).average().orElse(0)); }
    public static <T> Collector<T, ?, Long> summingLong(ToLongFunction<? super T> part) { return whole(all -> all.mapToLong(part).sum()); }
    public static <T> Collector<T, ?, Double> averagingLong(ToLongFunction<? super T> part) { return whole(all -> all.mapToLong(part).average().orElse(0)); }
    public static <T> Collector<T, ?, Double> summingDouble(ToDoubleFunction<? super T> part) { return whole(all -> all.mapToDouble(part).sum()); }
    public static <T> Collector<T, ?, Double> averagingDouble(ToDoubleFunction<? super T> part) { return whole(all -> all.mapToDouble(part).average().orElse(0)); }

    public static Collector<CharSequence, ?, String> joining(CharSequence separator, CharSequence prefix, CharSequence suffix) {
        return of(() -> new StringJoiner(separator, prefix, suffix), StringJoiner::add, StringJoiner::toString);
    }

    public static <T, U, A, R> Collector<T, ?, R> mapping(Function<? super T, ? extends U> change, Collector<? super U, A, R> then) {
        return Collectors.<T, A, R>of(then.supplier(), (all, element) -> then.accumulator().accept(all, change.apply(element)), then.finisher());
    }

    public static <T, A, R> Collector<T, ?, R> filtering(Predicate<? super T> wanted, Collector<? super T, A, R> then) {
        return whole(all -> all.filter(wanted).collect(then));
    }

    public static <T, A, R, S> Collector<T, A, S> collectingAndThen(Collector<T, A, R> first, Function<R, S> then) {
        return of(first.supplier(), first.accumulator(), first.finisher().andThen(then));
    }

    public static <T, K, V> Collector<T, ?, Map<K, V>> toMap(Function<? super T, ? extends K> key, Function<? super T, ? extends V> value) {
        return Collectors.<T, Map<K, V>, Map<K, V>>of(HashMap::new, (map, element) -> putOnce(map, key.apply(element), value.apply(element)), map -> map);
    }

    private static <K, V> void putOnce(Map<K, V> map, K key, V value) {
        V old = map.putIfAbsent(key, Objects.requireNonNull(value));
        if (old != null) throw new IllegalStateException("Duplicate key " + key + " (attempted merging values " + old + " and " + value + ")");
    }

    public static <T, K, V> Collector<T, ?, Map<K, V>> toMap(
            Function<? super T, ? extends K> key, Function<? super T, ? extends V> value, BinaryOperator<V> merge) {
        return toMap(key, value, merge, HashMap::new);
    }

    public static <T, K, V, M extends Map<K, V>> Collector<T, ?, M> toMap(
            Function<? super T, ? extends K> key, Function<? super T, ? extends V> value, BinaryOperator<V> merge, Supplier<M> maker) {
        return Collectors.<T, M, M>of(maker, (map, element) -> map.merge(key.apply(element), value.apply(element), merge), map -> map);
    }

    public static <T, K> Collector<T, ?, Map<K, List<T>>> groupingBy(Function<? super T, ? extends K> key) { return groupingBy(key, toList()); }

    public static <T, K, A, D> Collector<T, ?, Map<K, D>> groupingBy(Function<? super T, ? extends K> key, Collector<? super T, A, D> each) {
        return groupingBy(key, HashMap::new, each);
    }

    /** The map holds each group's container until that is finished. */
    @SuppressWarnings("unchecked")
    public static <T, K, D, A, M extends Map<K, D>> Collector<T, ?, M> groupingBy(
            Function<? super T, ? extends K> key, Supplier<M> maker, Collector<? super T, A, D> each) {
        BiConsumer<M, T> add = (map, element) -> {
            K group = Objects.requireNonNull(key.apply(element), "element cannot be mapped to a null key");
            each.accumulator().accept((A) map.computeIfAbsent(group, fresh -> (D) each.supplier().get()), element);
        };
        return of(maker, add, map -> {
            map.replaceAll((group, container) -> each.finisher().apply((A) container));
            return map;
        });
    }

    public static <T> Collector<T, ?, Map<Boolean, List<T>>> partitioningBy(Predicate<? super T> test) { return partitioningBy(test, toList()); }

    @SuppressWarnings("unchecked")
    public static <T, D, A> Collector<T, ?, Map<Boolean, D>> partitioningBy(Predicate<? super T> test, Collector<? super T, A, D> each) {
        Supplier<Map<Boolean, D>> both = () -> new TreeMap<>(Map.of(false, (D) each.supplier().get(), true, (D) each.supplier().get()));
        return groupingBy(test::test, both, each);
    }
}
