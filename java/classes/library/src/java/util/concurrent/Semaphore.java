package java.util.concurrent;

public class Semaphore {
    private int permits;

    public Semaphore(int permits) { this.permits = permits; }
    public Semaphore(int permits, boolean fair) { this(permits); }

    public int availablePermits() { return permits; }
    public void acquire() throws InterruptedException { acquire(1); }
    public synchronized void acquire(int count) throws InterruptedException { Waiting.until(this, () -> tryAcquire(count)); }
    public synchronized void acquireUninterruptibly() { Waiting.uninterruptibly(this, this::tryAcquire); }
    public boolean tryAcquire() { return tryAcquire(1); }
    public synchronized boolean tryAcquire(long time, TimeUnit unit) throws InterruptedException { return Waiting.until(this, this::tryAcquire, time, unit); }
    public void release() { release(1); }

    public synchronized boolean tryAcquire(int count) {
        if (permits < count) return false;
        permits -= count;
        return true;
    }

    public synchronized void release(int count) {
        permits += count;
        notifyAll();
    }
}
