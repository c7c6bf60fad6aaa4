package java.util.concurrent;

public class CyclicBarrier {
    private final int parties;
    private final Runnable action;
    private int waiting;
    private long round;
    private boolean broken;

    public CyclicBarrier(int parties) { this(parties, null); }

    public CyclicBarrier(int parties, Runnable action) {
        if (parties <= 0) throw new IllegalArgumentException();
        this.parties = parties;
        this.action = action;
    }

    public int getParties() { return parties; }
    public int getNumberWaiting() { return waiting; }
    public boolean isBroken() { return broken; }

    public synchronized int await() throws InterruptedException, BrokenBarrierException {
        if (broken) throw new BrokenBarrierException();
        long own = round;
        int missing = parties - ++waiting;
        try {
            if (missing == 0) {
                if (action != null) action.run();
                round++;
            }
            Waiting.until(this, () -> round != own || broken);
        } finally {
            broken |= round == own;
            if (missing == 0 || broken) waiting = 0;
            notifyAll();
        }
        if (round == own) throw new BrokenBarrierException();
        return missing;
    }
}
