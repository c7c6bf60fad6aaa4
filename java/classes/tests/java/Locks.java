/** The ways out of a synchronized block. Each `held(n)` is called with n locks held. */
public class Locks {
    static int held(int locks) { return locks; }

    static synchronized int nested(Object a, Object b) {
        try {
            synchronized (a) {
                for (int i = held(1); i < 3; i++) {
                    try {
                        synchronized (b) {
                            if (i == 0) continue;
                            if (i == 1) break;
                            return held(2);
                        }
                    } catch (RuntimeException e) {
                        return held(1);
                    } finally {
                        held(1);
                    }
                }
            }
        } catch (Throwable e) {
            held(0);
        }
        return held(0);
    }

    static long kinds(long a, float b, Object c) { return a + held(0); }

    public static void main(String[] args) {}
}
