/** Never ends: two threads each hold the lock that the other wants, and main waits for them. */
public class Deadlock {
    static class Fork { volatile boolean taken; }

    static void dine(Fork own, Fork other) {
        synchronized (own) {
            own.taken = true;
            while (!other.taken) Thread.yield();
            synchronized (other) {
                System.out.println("eating");
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Fork left = new Fork();
        Fork right = new Fork();
        Thread first = new Thread(() -> dine(left, right), "first");
        Thread second = new Thread(() -> dine(right, left), "second");
        System.out.println("seated");
        first.start();
        second.start();
        first.join();
    }
}
