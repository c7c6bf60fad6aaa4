/** Calls, arrays, floating point and virtual dispatch, each long enough to be compiled. */
public class Kernels {
    interface Step { int next(int value); }

    static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

    static int primes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int i = 2; i < limit; i++) {
            if (composite[i]) continue;
            count++;
            for (int multiple = 2 * i; multiple < limit; multiple += i) composite[multiple] = true;
        }
        return count;
    }

    static double area(int strips) {
        double sum = 0;
        for (int i = 0; i < strips; i++) {
            double x = (i + 0.5) / strips;
            sum += 4 / (1 + x * x);
        }
        return sum / strips;
    }

    static int walk(Step[] steps, int rounds) {
        int value = 1;
        for (int i = 0; i < rounds; i++) value = steps[i % steps.length].next(value);
        return value;
    }

    public static void main(String[] args) {
        Step[] steps = { value -> value * 3 + 1, value -> value ^ value >>> 7, value -> value - 5 };
        System.out.println(fib(21) + " " + primes(20_000) + " " + area(20_000) + " " + walk(steps, 20_000));
    }
}
