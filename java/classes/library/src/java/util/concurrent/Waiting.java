package java.util.concurrent;

import java.util.function.BooleanSupplier;

/** Waits on a monitor that the caller holds. It is public for the sake of {@code locks}. */
public final class Waiting {
    private Waiting() {}

    public static void until(Object monitor, BooleanSupplier done) throws InterruptedException {
        if (Thread.interrupted()) throw new InterruptedException();
        while (!done.getAsBoolean()) monitor.wait();
    }

    /** False if the time ran out. */
    public static boolean until(Object monitor, BooleanSupplier done, long time, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) throw new InterruptedException();
        for (long start = System.nanoTime(); !done.getAsBoolean(); ) {
            long left = unit.toNanos(time) - (System.nanoTime() - start);
            if (left <= 0) return false;
            monitor.wait(left / 1_000_000 + 1);
        }
        return true;
    }

    /** An interrupt is kept for later. */
    public static void uninterruptibly(Object monitor, BooleanSupplier done) {
        boolean interrupted = false;
        while (!done.getAsBoolean()) {
            try {
                monitor.wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }
}
