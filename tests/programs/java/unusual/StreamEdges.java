import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;

/** Streams that are used twice, and stages that need not run. */
public class StreamEdges {
    static int shown;

    static void show(Callable<Object> action) {
        System.out.print(++shown + " ");
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            // The wording of these two depends on the names in the library's own code.
            System.out.println(e instanceof NullPointerException || e instanceof ClassCastException ? e.getClass() : e);
        }
    }

    static <S> Object twice(S stream, Consumer<S> first, Function<S, Object> second) {
        first.accept(stream);
        return second.apply(stream);
    }

    static long deep(int depth) { return depth == 0 ? StackWalker.getInstance().walk(Stream::count) : deep(depth - 1); }
    static <T> Stream<T> loud(Stream<T> stream) { return stream.peek(System.out::print); }

    public static void main(String[] arguments) {
        show(() -> deep(1100));
        show(() -> twice(Stream.of(1), Stream::count, Stream::count));
        show(() -> twice(Stream.of(1), it -> it.map(each -> each), Stream::toList));
        show(() -> twice(List.of(1, 2).stream().filter(each -> true), Stream::findFirst, Stream::findFirst));
        show(() -> twice(Stream.of(1).sorted(), it -> it.iterator(), it -> it.limit(1)));
        show(() -> twice(Stream.of(1), it -> Stream.concat(it, Stream.of(2)), it -> it.reduce(Integer::sum)));
        show(() -> twice(IntStream.range(0, 3), IntStream::sum, IntStream::max));
        show(() -> twice(LongStream.of(1, 2), LongStream::average, it -> it.toArray().length));
        show(() -> twice(DoubleStream.of(1), DoubleStream::sum, DoubleStream::count));
        show(() -> twice("ab".chars(), IntStream::count, IntStream::sum));
        show(() -> loud(Stream.of(1, 2, 3)).count());
        show(() -> loud(Stream.of(1, 2, 3)).filter(each -> each > 1).count());
        show(() -> loud(List.of(3, 2, 1).stream()).map(each -> each).sorted().skip(1).limit(5).count());
        show(() -> loud(Stream.concat(Stream.of(1), IntStream.range(2, 4).boxed())).count());
        show(() -> loud(Stream.iterate(1, each -> each + 1)).limit(3).count());
        show(() -> loud(Stream.of(1, 1, 2)).distinct().count());
        show(() -> loud(Stream.of(1, 2).flatMap(each -> Stream.of(each, each))).findFirst());
        show(() -> loud(Stream.of(1, 2, 3)).skip(1).anyMatch(each -> each == 2));
        show(() -> Stream.of(null, 1).reduce((a, b) -> b));
        show(() -> Stream.of(1, 2).collect(Collectors.groupingBy(each -> null)));
        show(() -> Stream.of(1, null).collect(Collectors.toUnmodifiableList()));
        show(() -> Stream.of(1, null).toList().contains(null));
        show(() -> Stream.of(1, 2).collect(Collectors.toMap(each -> each, each -> null, (a, b) -> a)));
        show(() -> { List<Integer> all = new ArrayList<>(List.of(1, 2, 3)); all.stream().forEach(each -> { if (Objects.equals(each, 2)) all.remove(0); }); return all; });
        show(() -> { List<Integer> all = new ArrayList<>(); Stream<Integer> late = all.stream(); all.add(1); return late.count(); });
    }
}
