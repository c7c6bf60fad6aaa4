/** Default, private and static interface methods, diamonds, bridges, and methods inherited from a class. */
public class Interfaces {
    interface Named {
        default int code() { return secret() + 1; }
        private int secret() { return base() * 2; }
        int base();
        static int twice(Named named) { return named.code() * 2; }
    }

    interface Left extends Named { @Override default int code() { return Named.super.code() + 10; } }

    interface Right extends Named {}

    interface Other { default int code() { return 1000; } }

    interface Source<T> { T next(); }

    static class Plain { public int base() { return 3; } }

    static class Diamond extends Plain implements Right, Left {}

    static class Both extends Plain implements Left, Other {
        @Override public int code() { return Left.super.code() + Other.super.code(); }
    }

    abstract static class Partial implements Right { int viaClass() { return base() + code(); } }

    static class Whole extends Partial implements Source<String> {
        @Override public int base() { return 5; }
        @Override public String next() { return "next"; }
        @Override public int hashCode() { return 42; }
        @Override public boolean equals(Object other) { return other instanceof Whole; }
    }

    public static void main(String[] args) {
        Whole whole = new Whole();
        Named[] all = {new Diamond(), new Both(), whole, () -> 9};
        Source<String> source = whole;
        int sum = 0;
        for (int i = 0; i < 500; i++) {
            Named named = all[i < 300 ? 0 : i & 3];
            sum = sum * 3 + Named.twice(named) + whole.viaClass() + source.next().length() + source.hashCode();
            if (named instanceof Other other) sum += other.code();
        }
        System.out.println(sum);
        for (Named named : all) System.out.println(named.code() + " " + (named instanceof Left) + " " + (named instanceof Right));
    }
}
