package java.util.concurrent;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

public interface ExecutorService extends Executor {
    void shutdown();
    List<Runnable> shutdownNow();
    boolean isShutdown();
    boolean isTerminated();
    boolean awaitTermination(long time, TimeUnit unit) throws InterruptedException;

    default Future<?> submit(Runnable task) { return submit(task, null); }
    default <T> Future<T> submit(Runnable task, T result) { return begin(new FutureTask<>(task, result)); }
    default <T> Future<T> submit(Callable<T> task) { return begin(new FutureTask<>(task)); }

    private <T> Future<T> begin(FutureTask<T> task) {
        execute(task);
        return task;
    }

    default <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        List<Future<T>> futures = new ArrayList<>();
        for (Callable<T> task : tasks) futures.add(submit(task));
        for (Future<T> future : futures) {
            synchronized (future) {
                Waiting.until(future, future::isDone);
            }
        }
        return futures;
    }
}
