/** Sleep, wait and join are interrupted, and each state of a thread is seen from outside. */
public class Interrupts {
    interface Blocking { void run() throws InterruptedException; }

    static final Object lock = new Object();

    static void attempt(String name, Blocking action) {
        try {
            action.run();
            System.out.println(name + " returned");
        } catch (InterruptedException e) {
            System.out.println(name + " interrupted, flag " + Thread.currentThread().isInterrupted());
        }
    }

    static Thread startUntil(Thread.State state, String name, Blocking action) throws InterruptedException {
        Thread thread = new Thread(() -> attempt(name, action), name);
        System.out.println(thread.getState() + " " + thread.isAlive());
        thread.start();
        while (thread.getState() != state) Thread.sleep(1);
        System.out.println(state + " " + thread.isAlive());
        return thread;
    }

    static void finish(Thread thread) throws InterruptedException {
        thread.interrupt();
        thread.join();
        System.out.println(thread.getState() + " " + thread.isAlive());
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        Thread sleeper = startUntil(Thread.State.TIMED_WAITING, "sleep", () -> Thread.sleep(1_000_000));
        sleeper.join(2);
        finish(sleeper);
        finish(startUntil(Thread.State.WAITING, "join", main::join));
        finish(startUntil(Thread.State.WAITING, "wait", () -> {
            synchronized (lock) {
                while (true) lock.wait();
            }
        }));
        Thread blocked;
        synchronized (lock) {
            blocked = startUntil(Thread.State.BLOCKED, "enter", () -> {
                synchronized (lock) {
                    System.out.println("entered, flag " + Thread.interrupted() + " then " + Thread.interrupted());
                }
            });
            blocked.interrupt();
        }
        blocked.join();
        main.interrupt();
        attempt("early", () -> Thread.sleep(1_000_000));
    }
}
