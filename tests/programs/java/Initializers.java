/** When static initializers run: their order, cycles, and first uses from hot code. */
public class Initializers {
    static int say(String who, int value) {
        System.out.println(who + " " + value);
        return value;
    }

    interface Bare { int BARE = say("Bare", 1); }

    interface WithDefault {
        int WITH_DEFAULT = say("WithDefault", 2);

        default void nothing() {}
    }

    static class Parent { static int inherited = say("Parent", 3); }

    static class Child extends Parent implements Bare, WithDefault {
        static final int CONSTANT = 4;
        static { say("Child", CONSTANT); }
    }

    static class Egg { static int value = say("Egg", Hen.value + 1); }

    static class Hen { static int value = say("Hen", Egg.value + 10); }

    static class Read { static long value = say("Read", 5); }

    static class Written { static double value = say("Written", 6); }

    static class Called {
        static { say("Called", 7); }

        static int twice(long n) { return (int) n * 2; }
    }

    /** Its methods grow hot while it is still being initialized. */
    static class Busy {
        static int total;
        static { for (int i = 0; i < 400; i++) add(i); }

        static void add(int i) { total += i; }
    }

    static long hot(int i, long kept) {
        if (i == 310) return kept + Read.value;
        if (i == 330) Written.value = kept;
        if (i == 350) return kept + Called.twice(kept);
        return kept + i;
    }

    public static void main(String[] args) {
        say("constant, array and class literal", Child.CONSTANT + new Child[1].length + Child.class.getName().length());
        say("inherited field", Child.inherited);
        new Child().nothing();
        say("interface field", Child.BARE);
        say("cycle", Egg.value);
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum = hot(i, sum);
        System.out.println(sum + " " + Written.value + " " + Busy.total);
    }
}
