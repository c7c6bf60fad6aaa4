/** Virtual and interface call sites that see one class, then two, then a few, then many, then null. */
public class CallSites {
    interface Step { long apply(long x); }

    abstract static class Op implements Step { abstract int weight(); }

    static class Add extends Op { public long apply(long x) { return x + 3; } int weight() { return 1; } }

    static class Double extends Op { public long apply(long x) { return x * 2; } int weight() { return 2; } }

    static class Flip extends Op { public long apply(long x) { return ~x; } int weight() { return 3; } }

    static class Fold extends Op { public long apply(long x) { return x ^ x >>> 29; } int weight() { return 4; } }

    static class AddMore extends Add { public long apply(long x) { return super.apply(x) + 9; } }

    static class Heavy extends AddMore { int weight() { return 6; } }

    static class Same extends Flip {}

    static class Locked extends Fold { public synchronized long apply(long x) { return x - 77; } }

    static long viaClass(Op op, long x) { return op.apply(x) + op.weight(); }

    static long viaInterface(Step step, long x) { return step.apply(x); }

    public static void main(String[] args) {
        Op[] ops = {new Add(), new Double(), new Flip(), new Fold(), new AddMore(), new Heavy(), new Same(), new Locked()};
        long x = 1;
        for (int kinds = 1; kinds <= 8; kinds *= 2) {
            for (int i = 0; i < 320; i++) x = viaInterface(ops[(i + 1) % kinds], viaClass(ops[i % kinds], x));
            System.out.println(kinds + ": " + x);
        }
        try {
            viaClass(null, x);
        } catch (NullPointerException e) {
            System.out.println("null receiver of a virtual call");
        }
        try {
            viaInterface(null, x);
        } catch (NullPointerException e) {
            System.out.println("null receiver of an interface call");
        }
    }
}
