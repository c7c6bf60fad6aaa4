import java.util.Arrays;

/** Threads that need a class wait while another runs its static initializer, which runs once. */
public class SharedInitializer {
    static int runs;

    static class Slow {
        static long value;

        static {
            runs++;
            for (int i = 0; i < 400; i++) {
                value += (long) i << 24;
                if (i % 50 == 0) Thread.yield();
            }
        }

        static long read() { return value; }
    }

    public static void main(String[] args) throws InterruptedException {
        long[] seen = new long[3];
        Thread[] readers = {
            new Thread(() -> seen[0] = Slow.value),
            new Thread(() -> seen[1] = Slow.read()),
            new Thread(() -> seen[2] = new Slow() == null ? 0 : Slow.value),
        };
        for (Thread reader : readers) reader.start();
        for (Thread reader : readers) reader.join();
        System.out.println(runs + " " + Arrays.toString(seen));
    }
}
