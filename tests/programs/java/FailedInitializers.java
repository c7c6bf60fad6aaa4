/** A static initializer that throws, and each later use of its class. */
public class FailedInitializers {
    static int zero;

    static class Broken {
        static int value = 1 / zero;

        static int get() { return value; }
    }

    static class Heir extends Broken {}

    static class Fatal { static { if (zero == 0) throw new AssertionError("fatal"); } }

    static long use(int i, long kept) {
        try {
            if (i == 400) kept += Broken.value;
            if (i == 410) kept += Broken.get();
            if (i == 420) new Broken();
            if (i == 430) new Heir();
            if (i == 440 || i == 450) new Fatal();
            return kept + i;
        } catch (ExceptionInInitializerError e) {
            System.out.println(i + " " + e + " from " + e.getCause());
        } catch (NoClassDefFoundError | AssertionError e) {
            System.out.println(i + " " + e + " from " + e.getCause());
        }
        return -kept;
    }

    public static void main(String[] args) {
        long sum = 1L << 35;
        for (int i = 0; i < 900; i++) sum = use(i, sum);
        System.out.println(sum);
    }
}
