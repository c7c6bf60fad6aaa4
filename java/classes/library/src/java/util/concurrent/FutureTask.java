package java.util.concurrent;

public class FutureTask<V> implements Runnable, Future<V> {
    private final Callable<V> task;
    private Thread runner;
    private V result;
    private Throwable failure;
    private boolean done;
    private boolean cancelled;

    public FutureTask(Callable<V> task) { this.task = task; }

    public FutureTask(Runnable task, V result) {
        this(() -> {
            task.run();
            return result;
        });
    }

    public boolean isDone() { return done; }
    public boolean isCancelled() { return cancelled; }

    public void run() {
        synchronized (this) {
            if (done || runner != null) return;
            runner = Thread.currentThread();
        }
        try {
            result = task.call();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        finish();
    }

    private synchronized void finish() {
        done = true;
        notifyAll();
    }

    public synchronized boolean cancel(boolean interrupts) {
        if (done) return false;
        cancelled = true;
        if (interrupts && runner != null) runner.interrupt();
        finish();
        return true;
    }

    public synchronized V get() throws InterruptedException, ExecutionException {
        while (!done) wait();
        if (cancelled) throw new CancellationException();
        if (failure != null) throw new ExecutionException(failure);
        return result;
    }

    public synchronized V get(long time, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!Waiting.until(this, this::isDone, time, unit)) throw new TimeoutException();
        return get();
    }
}
