/** One thread loads a class that invalidates the compiled frames of another, which is waiting deep inside them. */
public class ParkedFrames {
    static class Scale { long of(long n) { return n + 1; } }

    static class Triple extends Scale { @Override long of(long n) { return n * 3; } }

    static class Late { static Object scale() { return new Triple(); } }

    static final Object gate = new Object();
    static Scale scale = new Scale();
    static int stage;

    static void reach(int next, int awaited) {
        synchronized (gate) {
            stage = Math.max(stage, next);
            gate.notifyAll();
            try {
                while (stage < awaited) gate.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static long descend(int depth, double weight, int signal) {
        long[] before = {scale.of(depth + (1L << 33))};
        synchronized (before) {
            if (depth == 0) reach(signal, signal * 2);
            long below = depth == 0 ? 0 : descend(depth - 1, weight * 1.5, signal);
            return before[0] + below + scale.of((long) weight);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread worker = new Thread(() -> {
            long sum = 0;
            for (int i = 0; i <= 230; i++) sum += descend(i < 225 ? 2 : 12, i, i / 230);
            System.out.println(sum);
        });
        worker.start();
        reach(0, 1);
        scale = (Scale) Late.scale();
        System.gc();
        reach(2, 0);
        worker.join();
        System.out.println(descend(3, 2, 0));
    }
}
