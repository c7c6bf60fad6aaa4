/** Each argument names one way to strain the runtime. */
public class Strain {
    static Object kept;
    static int waiting;

    static int inlining(int depth) { return depth == 0 ? 0 : ("n" + depth + ':' + 3L * depth).length() + inlining(depth - 1); }

    static Object[] chain(int depth) {
        int[] own = {depth};
        return depth == 0 ? null : new Object[] {own, chain(depth - 1), own};
    }

    static int plain(int depth) { return depth == 0 ? 0 : 1 + plain(depth - 1); }

    /** The first use of {@code Long} comes where no stack is left. */
    static void initializeAtTheEnd() {
        try {
            initializeAtTheEnd();
        } catch (StackOverflowError e) {
            kept = Long.valueOf(7);
        }
    }

    /** Only the runtime allocates here: 8 KiB for each stack trace. */
    static int failOften(int depth, int[] none) {
        if (depth > 0) return failOften(depth - 1, none);
        int caught = 0;
        for (int i = 0; i < 3000; i++) {
            try {
                none[i]++;
            } catch (ArrayIndexOutOfBoundsException e) {
                caught++;
            }
        }
        return caught;
    }

    static synchronized void meet(int count) {
        if (++waiting == count) Strain.class.notifyAll();
        try {
            while (waiting < count) Strain.class.wait();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        switch (args[0]) {
            case "inlining" -> System.out.println(inlining(9000));
            case "chain" -> {
                int sum = 0;
                for (Object[] link = chain(9000); link != null; link = (Object[]) link[1]) sum += ((int[]) link[2])[0];
                System.out.println(sum);
            }
            case "sized" -> new Thread(null, () -> System.out.println(plain(100_000)), "deep", 64 << 20).start();
            case "initializer" -> {
                initializeAtTheEnd();
                System.out.println(kept);
            }
            case "exceptions" -> System.out.println(failOften(1100, new int[0]));
            case "full" -> {
                try {
                    while (true) kept = new Object[] {kept};
                } catch (OutOfMemoryError e) {
                    System.out.println("caught " + e.getMessage());
                }
                while (true) kept = new Object[] {kept};
            }
            case "threads" -> {
                for (int i = 1; i < 500; i++) new Thread(() -> meet(500)).start();
                meet(500);
                System.out.println(waiting);
            }
            default -> {
                while (true) kept = new byte[64 << 20];
            }
        }
    }
}
