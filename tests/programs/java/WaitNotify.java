/** A bounded buffer between threads, and a wait that gives up a lock held three times over. */
public class WaitNotify {
    static final class Buffer {
        private final Long[] slots = new Long[3];
        private int taken;
        private int given;

        synchronized void put(Long value) throws InterruptedException {
            while (given - taken == slots.length) wait();
            slots[given++ % slots.length] = value;
            notifyAll();
        }

        synchronized Long take() throws InterruptedException {
            while (given == taken) wait();
            notifyAll();
            return slots[taken++ % slots.length];
        }
    }

    static final class Producer extends Thread {
        private final Buffer buffer;
        private final long base;

        Producer(Buffer buffer, long base) {
            this.buffer = buffer;
            this.base = base;
        }

        @Override public void run() {
            try {
                for (int i = 0; i < 200; i++) buffer.put(base + i);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static boolean signalled;

    static void await(Object lock, int depth) throws InterruptedException {
        synchronized (lock) {
            if (depth > 0) await(lock, depth - 1);
            while (!signalled) lock.wait();
            System.out.println(depth + " " + Thread.holdsLock(lock));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Buffer buffer = new Buffer();
        new Producer(buffer, 1000).start();
        new Producer(buffer, 1L << 40).start();
        long sum = 0;
        for (int i = 0; i < 400; i++) sum += buffer.take();
        System.out.println(sum);

        Object lock = new Object();
        synchronized (lock) {
            lock.wait(2);
            new Thread(() -> {
                synchronized (lock) {
                    signalled = true;
                    lock.notify();
                }
            }).start();
            await(lock, 1);
        }
        System.out.println(Thread.holdsLock(lock));
    }
}
