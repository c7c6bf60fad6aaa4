/** Exceptions that pass through inlined and synchronized frames, first thrown when those are hot. */
public class Unwinding {
    static class Minor extends RuntimeException { Minor(String message) { super(message); } }

    static class Major extends Exception {
        final long at;

        Major(long at) { this.at = at; }
    }

    static final Object lock = new Object();
    int entered;

    static int leaf(int i) throws Major {
        if (i > 300 && i % 7 == 0) throw new Minor("minor");
        if (i > 300 && i % 11 == 0) throw new Major(i);
        if (i == 401) throw new AssertionError("error");
        return i;
    }

    static synchronized int onClass(int i) throws Major { return leaf(i) + 1; }

    synchronized int onSelf(int i) throws Major {
        entered++;
        synchronized (lock) {
            return onClass(i) * 2;
        }
    }

    long middle(int i, long kept, double alsoKept) throws Major {
        try {
            kept += 5;
            return kept + onSelf(i);
        } catch (Minor e) {
            if (i % 3 == 0) throw new IllegalStateException("wrapped", e);
            return kept + (long) alsoKept;
        }
    }

    public static void main(String[] args) {
        Unwinding self = new Unwinding();
        long sum = 0;
        for (int i = 0; i < 700; i++) {
            try {
                sum += self.middle(i, (long) i << 32, i * 1.5);
            } catch (Major e) {
                sum -= e.at;
            } catch (IllegalStateException | AssertionError e) {
                sum += e.getMessage().length() + (e.getCause() instanceof Minor ? 100 : 0);
            }
        }
        System.out.println(sum + " " + self.entered);
        System.out.println(Thread.holdsLock(lock) + " " + Thread.holdsLock(self) + " " + Thread.holdsLock(Unwinding.class));
    }
}
