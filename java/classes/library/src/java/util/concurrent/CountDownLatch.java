package java.util.concurrent;

public class CountDownLatch {
    private final Object lock = new Object();
    private int count;

    public CountDownLatch(int count) {
        if (count < 0) throw new IllegalArgumentException("count < 0");
        this.count = count;
    }

    public long getCount() { return count; }

    public void countDown() {
        synchronized (lock) {
            if (count > 0 && --count == 0) lock.notifyAll();
        }
    }

    public void await() throws InterruptedException {
        synchronized (lock) {
            while (count > 0) lock.wait();
        }
    }

    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        synchronized (lock) {
            return Waiting.until(lock, () -> count == 0, time, unit);
        }
    }
}
