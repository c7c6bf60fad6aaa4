import java.util.concurrent.atomic.AtomicLong;

/** Threads contend for instance, class and nested locks, and yield while they hold them. */
public class Monitors {
    static final class Account {
        long balance = 1000;

        synchronized void add(long amount, boolean pause) {
            long seen = balance;
            if (pause) Thread.yield();
            balance = seen + amount;
        }
    }

    static int transfers;

    static synchronized void count() { transfers++; }

    static void transfer(Account[] accounts, int from, int to, int amount) {
        synchronized (accounts[Math.min(from, to)]) {
            synchronized (accounts[Math.max(from, to)]) {
                accounts[from].add(-amount, amount % 16 == 0);
                accounts[to].add(amount, false);
            }
        }
        count();
    }

    public static void main(String[] args) throws InterruptedException {
        Account[] accounts = {new Account(), new Account(), new Account()};
        AtomicLong moved = new AtomicLong();
        Thread[] workers = new Thread[4];
        for (int w = 0; w < workers.length; w++) {
            int id = w;
            workers[w] = new Thread(() -> {
                for (int i = 0; i < 150; i++) {
                    transfer(accounts, (i + id) % 3, i * id % 3, i + id);
                    moved.addAndGet(i);
                }
            });
            workers[w].start();
        }
        for (Thread worker : workers) worker.join();
        for (Account account : accounts) System.out.println(account.balance);
        System.out.println(transfers + " " + moved);
    }
}
