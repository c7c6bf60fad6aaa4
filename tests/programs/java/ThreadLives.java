import java.util.Arrays;

/** Names, priorities, thread locals, uncaught exceptions, a daemon left behind, and a thread that outlives main. */
public class ThreadLives {
    static final ThreadLocal<long[]> own = ThreadLocal.withInitial(() -> new long[1]);

    static long work(int step) {
        for (int i = 0; i < 250; i++) own.get()[0] += (long) i * step;
        return own.get()[0];
    }

    static void await(Thread other) {
        try {
            other.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.out.println(main + " " + main.isDaemon());
        long[] results = new long[3];
        Thread[] workers = new Thread[3];
        for (int w = 0; w < 3; w++) {
            int id = w;
            workers[w] = new Thread(() -> results[id] = work(Thread.currentThread().getPriority()));
            workers[w].setPriority(1 + 4 * w);
            workers[w].start();
        }
        for (Thread worker : workers) await(worker);
        System.out.println(Arrays.toString(results) + " " + workers[2].getName() + " " + own.get()[0]);
        try {
            workers[0].start();
        } catch (IllegalThreadStateException e) {
            System.out.println("started twice");
        }

        Thread failing = new Thread(() -> results[3]++, "failing");
        failing.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + ": " + e));
        failing.start();
        await(failing);

        Thread daemon = new Thread(() -> await(Thread.currentThread()));
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> {
            await(main);
            System.out.println("after main: " + main.isAlive() + " " + daemon.isAlive());
        }).start();
    }
}
