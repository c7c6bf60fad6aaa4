import java.io.Serializable;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Lambdas with captures of every width, and each kind of method reference, with boxing and widening. */
public class Lambdas {
    interface Widening { double apply(int value); }

    interface Marker {}

    static class Base { int level() { return 1; } }

    static class Counter extends Base {
        int count;

        Counter() {}

        Counter(int count) { this.count = count; }

        @Override int level() { return 2; }

        private int add(int amount) { return count += amount; }

        IntSupplier levels() {
            IntSupplier inherited = super::level;
            return () -> inherited.getAsInt() * 10 + level() + count;
        }
    }

    static long square(long value) { return value * value; }

    static LongUnaryOperator capture(byte a, long b, double c, String d, float e, int[] f, char g) {
        return x -> x + a + b + (long) (c * e) + d.length() + f[0]++ + g;
    }

    public static void main(String[] args) {
        Supplier<Counter> make = Counter::new;
        Function<Integer, Counter> makeWith = Counter::new;
        IntFunction<long[]> makeArray = long[]::new;
        Counter counter = make.get();
        IntConsumer bound = counter::add;
        ToIntFunction<Base> unbound = Base::level;
        ToIntFunction<CharSequence> onInterface = CharSequence::length;
        Widening widening = Lambdas::square;
        Function<Integer, Long> boxing = Lambdas::square;
        Function<Integer, IntUnaryOperator> curried = a -> b -> a * b;
        IntSupplier levels = counter.levels();
        int[] cell = {0};
        long sum = 0;
        for (int i = 0; i < 320; i++) {
            bound.accept(i);
            sum = capture((byte) i, 1L << 40, 2.5, "four", i, cell, 'g').applyAsLong(sum) + unbound.applyAsInt(makeWith.apply(i))
                + makeArray.apply(i & 3).length + (long) widening.apply(i) + boxing.apply(i) + curried.apply(3).applyAsInt(i)
                + levels.getAsInt() + onInterface.applyAsInt("abc");
        }
        System.out.println(sum + " " + cell[0]);

        Function<Integer, Integer> next = n -> n + 1;
        Predicate<String> empty = String::isEmpty;
        Runnable marked = (Runnable & Marker & Serializable) () -> System.out.println("marked");
        marked.run();
        System.out.println(next.andThen(boxing).compose(String::length).apply("four") + " " + empty.negate().or(empty).test("")
            + " " + (marked instanceof Marker) + " " + (marked instanceof Serializable));
    }
}
