import java.util.concurrent.Callable;

/** The exceptions that the runtime itself throws, and their messages, from cold code and from hot. */
public class ImplicitExceptions {
    static class Box { long value; }

    static final Object[] strings = new String[1];
    static final long[] longs = new long[3];
    static final Box box = new Box();
    static final RuntimeException ready = new RuntimeException("ready");

    static long attempt(int which, boolean bad) {
        int one = bad ? 0 : 1;
        switch (which) {
            case 0: return 7 / one;
            case 1: return 7L % one;
            case 2: return longs[3 - one];
            case 3: return longs[one - 1] = 5;
            case 4: return new int[one - 1].length;
            case 5: return new Box[1][one * 2 - 2].length;
            case 6: strings[0] = bad ? box : "fine"; return 0;
            case 7: return ((Box) (bad ? longs : box)).value;
            case 8: return (bad ? null : box).value++;
            case 9: return (bad ? null : longs).length;
            case 10: synchronized (bad ? null : box) { return 1; }
            default:
                try {
                    throw bad ? null : ready;
                } catch (RuntimeException e) {
                    if (e != ready) throw e;
                    return 2;
                }
        }
    }

    static void failEach() {
        for (int which = 0; which < 12; which++) {
            try {
                System.out.println("no exception: " + attempt(which, true));
            } catch (NullPointerException | ClassCastException e) {
                // Their messages differ between JVMs.
                System.out.println(which + " " + e.getClass().getName());
            } catch (RuntimeException e) {
                System.out.println(which + " " + e);
            }
        }
    }

    static void expect(Callable<?> action) {
        try {
            System.out.println("no exception: " + action.call());
        } catch (Exception e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        failEach();
        long sum = 0;
        for (int i = 0; i < 600; i++) sum += attempt(i % 12, false);
        failEach();
        System.out.println(sum);
        expect(() -> { box.notify(); return 0; });
        expect(() -> { box.wait(); return 0; });
        expect(() -> { Thread.sleep(-1); return 0; });
        expect(() -> new ImplicitExceptions().clone());
        expect(() -> { System.arraycopy(longs, 1, longs, 0, 3); return 0; });
        expect(() -> { System.arraycopy(longs, 0, strings, 0, 1); return 0; });
        expect(() -> { System.arraycopy(new Object[] {box}, 0, strings, 0, 1); return 0; });
        expect(() -> { System.arraycopy(null, 0, longs, 0, 0); return 0; });
    }
}
