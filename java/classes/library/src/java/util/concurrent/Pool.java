package java.util.concurrent;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Threads that take tasks from one queue. Up to {@code kept} of them wait for more, and the rest end when it is empty. */
final class Pool implements ExecutorService {
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final ArrayList<Thread> workers = new ArrayList<>();
    private final int kept;
    private final int most;
    private final int number;
    private int started;
    private boolean closed;

    Pool(int kept, int most, int number) {
        this.kept = kept;
        this.most = most;
        this.number = number;
    }

    public synchronized void execute(Runnable task) {
        if (closed) throw new RejectedExecutionException();
        tasks.add(task);
        if (workers.size() < most) hire();
        notifyAll();
    }

    private void hire() {
        Thread worker = new Thread(this::work, "pool-" + number + "-thread-" + ++started);
        worker.setDaemon(false);
        worker.start();
        workers.add(worker);
    }

    private void work() {
        try {
            for (Runnable task; (task = next()) != null; ) task.run();
        } finally {
            retire();
        }
    }

    private synchronized Runnable next() {
        Waiting.uninterruptibly(this, () -> closed || kept == 0 || !tasks.isEmpty());
        // An interrupt was meant for the last task.
        Thread.interrupted();
        return tasks.poll();
    }

    private synchronized void retire() {
        workers.remove(Thread.currentThread());
        if (!tasks.isEmpty() || !closed && kept > 0) hire();
        notifyAll();
    }

    public synchronized void shutdown() {
        closed = true;
        notifyAll();
    }

    public synchronized List<Runnable> shutdownNow() {
        List<Runnable> dropped = new ArrayList<>(tasks);
        tasks.clear();
        shutdown();
        workers.forEach(Thread::interrupt);
        return dropped;
    }

    public boolean isShutdown() { return closed; }
    public synchronized boolean isTerminated() { return closed && workers.isEmpty(); }
    public synchronized boolean awaitTermination(long time, TimeUnit unit) throws InterruptedException { return Waiting.until(this, this::isTerminated, time, unit); }
}
