/** Two threads spin on a volatile with no call in the loop, so each must be preempted; one collects while the other spins. */
public class VolatileSpin {
    static volatile int turn;
    static long[] message;

    static long play(int side) {
        long[] own = {side};
        for (int round = side; round < 8; round += 2) {
            while (turn != round) {}
            if (message != null) own[0] += message[0];
            message = new long[] {own[0] * 1000 + round};
            if (round % 3 == 1) System.gc();
            turn = round + 1;
        }
        return own[0];
    }

    public static void main(String[] args) throws InterruptedException {
        long[] theirs = new long[1];
        Thread other = new Thread(() -> theirs[0] = play(1));
        other.start();
        long mine = play(0);
        other.join();
        System.out.println(mine + " " + theirs[0]);
    }
}
