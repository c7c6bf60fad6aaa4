package java.lang;

import java.util.Arrays;

/** The runtime makes the main thread with no constructor and no static initializer, so fields work from zero. */
public class Thread implements Runnable {
    public static final int MIN_PRIORITY = 1;
    public static final int NORM_PRIORITY = 5;
    public static final int MAX_PRIORITY = 10;

    public enum State { NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING, TERMINATED }

    public interface UncaughtExceptionHandler {
        void uncaughtException(Thread thread, Throwable uncaught);
    }

    private static int unnamed;
    private static int created;
    private static UncaughtExceptionHandler defaultHandler;

    private String name;
    private int priority;
    private boolean daemon;
    private boolean interrupted;
    private boolean started;
    private boolean ended;
    private int number;
    private long stackSize;
    private Runnable task;
    private UncaughtExceptionHandler handler;
    ThreadLocal.Binding locals;

    public Thread() { this(null, nextName()); }
    public Thread(ThreadGroup group, Runnable task) { this(task); }
    public Thread(ThreadGroup group, Runnable task, String name) { this(task, name); }
    public Thread(Runnable task) { this(task, nextName()); }
    public Thread(String name) { this(null, name); }

    public Thread(Runnable task, String name) {
        Thread parent = currentThread();
        setName(name);
        this.task = task;
        priority = parent.priority;
        daemon = parent.daemon;
        number = ++created;
    }

    public Thread(ThreadGroup group, Runnable task, String name, long stackSize) {
        this(task, name);
        this.stackSize = Math.max(stackSize, 0);
    }

    private static String nextName() {
        int own = unnamed++;
        return "Thread-" + own;
    }

    public static native Thread currentThread();
    public static native void sleep(long millis) throws InterruptedException;
    public static native void yield();
    public static native boolean holdsLock(Object object);
    public static native int activeCount();
    private native int[] backtrace();
    private native void start0();
    private native int state0();

    public static void sleep(long millis, int nanos) throws InterruptedException { sleep(nanos > 0 ? millis + 1 : millis); }
    public static void onSpinWait() { Thread.yield(); }
    public static void dumpStack() { new Exception("Stack trace").printStackTrace(); }

    public void run() {
        if (task != null) task.run();
    }

    public synchronized void start() {
        if (started) throw new IllegalThreadStateException();
        start0();
        started = true;
    }

    /** The runtime calls this when {@code run} or {@code main} has ended. */
    private void exit(Throwable uncaught) {
        try {
            if (uncaught != null) report(uncaught);
        } catch (Throwable second) {
            System.err.println("\nException: " + second.getClass().getName()
                    + " thrown from the UncaughtExceptionHandler in thread \"" + name + "\"");
        } finally {
            task = null;
            locals = null;
            synchronized (this) {
                ended = true;
                notifyAll();
            }
        }
    }

    private void report(Throwable uncaught) {
        UncaughtExceptionHandler chosen = handler != null ? handler : defaultHandler;
        if (chosen != null) {
            chosen.uncaughtException(this, uncaught);
        } else {
            System.err.print("Exception in thread \"" + name + "\" ");
            uncaught.printStackTrace(System.err);
        }
    }

    public final synchronized void join() throws InterruptedException {
        while (isAlive()) wait(0);
    }

    public final synchronized void join(long millis) throws InterruptedException {
        if (millis < 0) throw new IllegalArgumentException("timeout value is negative");
        if (millis == 0) join();
        long start = System.currentTimeMillis();
        for (long left = millis; left > 0 && isAlive(); left = millis - (System.currentTimeMillis() - start)) wait(left);
    }

    public void interrupt() { interrupted = true; }
    public boolean isInterrupted() { return interrupted; }

    public static boolean interrupted() {
        Thread current = currentThread();
        boolean was = current.interrupted;
        current.interrupted = false;
        return was;
    }

    public State getState() {
        if (!started) return State.NEW;
        int living = ended ? 0 : state0();
        // The thread may have ended during that call.
        return ended ? State.TERMINATED : State.values()[State.RUNNABLE.ordinal() + living];
    }

    public StackTraceElement[] getStackTrace() {
        StackTraceElement[] frames = Throwable.frames(isAlive() ? backtrace() : null);
        return this == currentThread() ? Arrays.copyOfRange(frames, 1, frames.length) : frames;
    }

    public final void join(long millis, int nanos) throws InterruptedException { join(nanos > 0 ? millis + 1 : millis); }
    public UncaughtExceptionHandler getUncaughtExceptionHandler() { return handler; }
    public static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() { return defaultHandler; }
    public final boolean isAlive() { return started && !ended; }
    public long getId() { return number + 1; }
    public final String getName() { return name; }
    public final int getPriority() { return priority; }
    public final boolean isDaemon() { return daemon; }
    public String toString() { return "Thread[" + name + "," + priority + "," + (ended ? "" : "main") + "]"; }
    public void setUncaughtExceptionHandler(UncaughtExceptionHandler handler) { this.handler = handler; }
    public static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) { defaultHandler = handler; }

    public final void setName(String name) {
        if (name == null) throw new NullPointerException("name cannot be null");
        this.name = name;
    }

    public final void setPriority(int priority) {
        if (priority < MIN_PRIORITY || priority > MAX_PRIORITY) throw new IllegalArgumentException();
        this.priority = priority;
    }

    public final void setDaemon(boolean daemon) {
        if (isAlive()) throw new IllegalThreadStateException();
        this.daemon = daemon;
    }
}
