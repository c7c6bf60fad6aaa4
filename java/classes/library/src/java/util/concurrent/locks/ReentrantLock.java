package java.util.concurrent.locks;

import java.util.ArrayDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.Waiting;

public class ReentrantLock implements Lock {
    private Thread owner;
    private int holds;

    public ReentrantLock() {}
    public ReentrantLock(boolean fair) {}

    public boolean isLocked() { return owner != null; }
    public boolean isHeldByCurrentThread() { return owner == Thread.currentThread(); }
    public int getHoldCount() { return isHeldByCurrentThread() ? holds : 0; }
    public synchronized void lock() { Waiting.uninterruptibly(this, this::tryLock); }
    public synchronized void lockInterruptibly() throws InterruptedException { Waiting.until(this, this::tryLock); }
    public synchronized boolean tryLock(long time, TimeUnit unit) throws InterruptedException { return Waiting.until(this, this::tryLock, time, unit); }
    public void unlock() { release(1); }
    public Condition newCondition() { return new Waiters(); }

    public synchronized boolean tryLock() {
        if (isLocked() && !isHeldByCurrentThread()) return false;
        owner = Thread.currentThread();
        holds++;
        return true;
    }

    private synchronized void release(int count) {
        if (!isHeldByCurrentThread()) throw new IllegalMonitorStateException();
        holds -= count;
        if (holds == 0) owner = null;
        notifyAll();
    }

    /** The lock itself guards the queue. */
    private final class Waiters implements Condition {
        private final ArrayDeque<CountDownLatch> queue = new ArrayDeque<>();

        public void await() throws InterruptedException { await(-1); }
        public boolean await(long time, TimeUnit unit) throws InterruptedException { return await(Math.max(unit.toNanos(time), 0)); }
        public void signal() { wake(1); }
        public void signalAll() { wake(Integer.MAX_VALUE); }

        private void wake(int most) {
            if (!isHeldByCurrentThread()) throw new IllegalMonitorStateException();
            while (most-- > 0 && !queue.isEmpty()) queue.poll().countDown();
        }

        /** A negative time is none. */
        private boolean await(long nanos) throws InterruptedException {
            if (!isHeldByCurrentThread()) throw new IllegalMonitorStateException();
            CountDownLatch signal = new CountDownLatch(1);
            int count = holds;
            queue.add(signal);
            release(count);
            try {
                if (nanos < 0) signal.await();
                else signal.await(nanos, TimeUnit.NANOSECONDS);
            } finally {
                lock();
                holds = count;
                queue.remove(signal);
            }
            return signal.getCount() == 0;
        }
    }
}
