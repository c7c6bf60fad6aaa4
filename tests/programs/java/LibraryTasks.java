import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Pools, queues, locks and barriers. */
public class LibraryTasks {
    static final Lock lock = new ReentrantLock();
    static final Condition turned = lock.newCondition();
    static int turn;

    static int inTurn(int own) throws InterruptedException {
        lock.lock();
        try {
            while (turn != own) turned.await();
            turned.signalAll();
            return 10 / turn++;
        } finally {
            lock.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        for (Future<Integer> result : pool.invokeAll(List.<Callable<Integer>>of(() -> inTurn(2), () -> inTurn(1), () -> inTurn(0)))) {
            try {
                System.out.println(result.get());
            } catch (ExecutionException e) {
                System.out.println(e);
            }
        }
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(2);
        Map<Integer, Integer> counts = new ConcurrentHashMap<>();
        List<Integer> rounds = Collections.synchronizedList(new ArrayList<>());
        CyclicBarrier barrier = new CyclicBarrier(3, () -> rounds.add(rounds.size()));
        Semaphore done = new Semaphore(0);
        for (int worker = 0; worker < 3; worker++) {
            pool.submit(() -> {
                for (int round = 0; round < 4; round++, barrier.await()) counts.merge(queue.take() % 5, 1, Integer::sum);
                done.release();
                return null;
            });
        }
        for (int i = 0; i < 12; i++) queue.put(i);
        done.acquire(3);
        pool.shutdown();
        counts.keySet().removeIf(key -> key == 3);
        System.out.println(counts + " " + rounds + " " + queue.poll(2, TimeUnit.MILLISECONDS) + " " + pool.awaitTermination(1, TimeUnit.MINUTES));
    }
}
