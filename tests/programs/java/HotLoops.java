/** Loops that grow hot inside one call of main: nested, labelled, under a lock, and with a handler. */
public class HotLoops {
    public static void main(String[] args) {
        boolean[] composite = new boolean[900];
        int primes = 0;
        for (int n = 2; n < composite.length; n++) {
            if (composite[n]) continue;
            primes++;
            for (int multiple = n * n; multiple < composite.length; multiple += n) composite[multiple] = true;
        }
        System.out.println(primes);

        long state = 88172645463325252L;
        double mean = 0;
        float peak = 0;
        synchronized (composite) {
            int i = 0;
            do {
                state ^= state << 13;
                state ^= state >>> 7;
                state ^= state << 17;
                mean += ((state & 1023) - mean) / ++i;
                if (i > 450 && mean > peak) peak = (float) mean;
            } while (i < 500);
        }
        System.out.println(state + " " + mean + " " + peak);

        int found = 0;
        search:
        for (int a = 1; ; a++) {
            for (int b = 1; b < 40; b++) {
                if (b > a) continue search;
                if (a * a + b * b == 1105 && ++found == 3) break search;
                state += a ^ b;
            }
        }
        int turn = 0;
        try {
            while (true) state += composite[turn++] ? turn : -1;
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(turn + " " + state);
        }
    }
}
