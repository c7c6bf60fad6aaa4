/** StackOverflowError is caught, with every lock released, and the stack is whole afterwards. */
public class Overflow {
    static int entered;
    static int left;

    /** Its many locals fill the stack in few calls. */
    static long plain(long a, long b, long c, long d, long e, long f, long g, long h) {
        return plain(b, c, d, e, f, g, h, a + 1) + a;
    }

    /** Not a synchronized block: HotSpot can lose track of a lock when the stack ends just as a block takes it. */
    static synchronized void locked(double kept) {
        entered++;
        try {
            locked(kept + 1);
        } finally {
            left++;
        }
    }

    static int bounded(int depth) { return depth == 0 ? 0 : 1 + bounded(depth - 1); }

    public static void main(String[] args) {
        long kept = 0x123456789L + args.length;
        try {
            System.out.println(plain(1, 2, 3, 4, 5, 6, 7, 8));
        } catch (StackOverflowError e) {
            System.out.println(e + " in " + e.getStackTrace()[0].getMethodName());
        }
        try {
            locked(0);
        } catch (StackOverflowError e) {
            System.out.println((entered > 100) + " " + (entered == left) + " " + Thread.holdsLock(Overflow.class));
        }
        System.out.println(kept + " " + bounded(300));
    }
}
