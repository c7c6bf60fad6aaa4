package java.util.concurrent;

import java.util.concurrent.atomic.AtomicInteger;

public class Executors {
    private static final AtomicInteger POOLS = new AtomicInteger();

    private Executors() {}

    public static ExecutorService newSingleThreadExecutor() { return newFixedThreadPool(1); }
    public static ExecutorService newCachedThreadPool() { return new Pool(0, Integer.MAX_VALUE, POOLS.incrementAndGet()); }

    public static ExecutorService newFixedThreadPool(int threads) {
        if (threads <= 0) throw new IllegalArgumentException();
        return new Pool(threads, threads, POOLS.incrementAndGet());
    }
}
