import java.io.Serializable;
import java.util.function.*;

/** Every kind of call site that javac emits. */
public class Sites {
    interface Marker {}
    interface Wide { double apply(int a, long b, char c); }
    interface ToLong { long apply(Character c); }
    interface Text { Object get(String s); }
    interface Generic<T> { String get(T t); }
    interface Bridged extends Text, Generic<String> { String get(String s); }
    interface Greeter {
        private String secret() { return "secret"; }
        default Supplier<String> later() { return () -> secret() + "!"; }
        static String shared() { return "shared"; }
    }

    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String t) {}
    record Pair(Object left, Object right) {}

    static class Loud {
        final String name;
        Loud(String name) { this.name = name; }
        public boolean equals(Object other) { show("equals " + name); return true; }
        public int hashCode() { show("hash " + name); return 7; }
        public String toString() { show("text " + name); return null; }
    }

    static class Base { String who() { return "base"; } }

    static class Derived extends Base {
        private int count = 3;
        String who() { return "derived"; }
        Supplier<String> parent() { return super::who; }
        IntSupplier counter(int step) { return () -> count += step; }
    }

    static void show(Object value) { System.out.println(value); }
    static double sum(long a, float b, double c) { return a + b + c; }
    static long twice(long a) { return 2 * a; }
    static <T> T same(T value) { return value; }
    static Runnable plain() { return () -> show("plain"); }

    static void concatenation(byte b, short s, char c, long j, float f, double d, Object o) {
        show(b + "|" + s + c + j + '|' + f + d + o + (b > 0) + null);
        show("\1" + b + "\2é" + c);
        String odd = "\0\ud800" + c + "\udc00x\ud83d\ude00";
        for (char unit : odd.toCharArray()) show((int) unit);
        show(("" + new char[] {'a'}).startsWith("[C@"));
        show("<" + new Loud("a") + ">");
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void lambdas(long j, double d, String t) {
        plain().run();
        show(plain() == plain());
        show(((Function<Integer, String>) i -> t + j + d + i).apply(4));
        show(((Wide) Sites::sum).apply(1, 2, 'a'));
        show(((ToLong) Sites::twice).apply('a'));
        show(((Function<Integer, Object>) Sites::twice).apply(21));
        show(((IntFunction<Object>) Sites::same).apply(5));
        show(((ToLongFunction<Integer>) Sites::same).applyAsLong(6));
        show(((Predicate<Boolean>) Sites::same).test(true));
        ((LongConsumer) Sites::twice).accept(1);
        show(((Function<String, Integer>) String::length).apply("four"));
        show(((ToIntFunction<CharSequence>) CharSequence::length).applyAsInt("three"));
        show(((Supplier<String>) t::toUpperCase).get());
        show(((Function<String, Loud>) Loud::new).apply("made").name);
        show(((IntFunction<int[]>) int[]::new).apply(3).length);
        show(((Supplier<String>) Greeter::shared).get() + new Greeter() {}.later().get());
        show(new Derived().parent().get() + new Derived().counter(2).getAsInt());
        Object marked = (Runnable & Marker & Serializable) () -> {};
        show((marked instanceof Marker) + " " + (marked instanceof Serializable));
        Bridged bridged = s -> s + s;
        show(((Text) bridged).get("a") + ((Generic<String>) bridged).get("b") + bridged.get("c"));
        try {
            ((Function) (Function<String, Object>) Sites::same).apply(1);
        } catch (ClassCastException e) {
            show("cast");
        }
    }

    static void records() {
        All all = new All(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, Float.NaN, 0.0, null);
        show(all + " " + all.hashCode() + new Empty() + new Empty().hashCode());
        show(all.equals(new All(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, Float.NaN, 0.0, null)));
        show(all.equals(new All(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, Float.NaN, -0.0, null)));
        show(all.equals(new All(true, (byte) -1, 'c', (short) 2, 4, 1L << 40, Float.NaN, 0.0, null)));
        show(all.equals(null) + " " + all.equals("") + new Empty().equals(new Empty()));
        Pair pair = new Pair(new Loud("left"), new Loud("right"));
        show(pair.equals(new Pair(1, 2)) + " " + pair.hashCode() + pair);
    }

    public static void main(String[] args) {
        concatenation((byte) -3, (short) 300, 'x', 1L << 40, 1.5f, 2.25, null);
        lambdas(7, 0.5, "text");
        records();
    }
}
