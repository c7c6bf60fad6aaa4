/** Recursion far deeper than the register windows, that rises and falls across them. */
public class Recursion {
    static int moves;

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static long ackermann(long m, long n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

    static boolean even(int n) { return n == 0 || odd(n - 1); }

    static boolean odd(int n) { return n != 0 && even(n - 1); }

    static double harmonic(int n) { return n == 0 ? 0 : 1.0 / n + harmonic(n - 1); }

    static void hanoi(int discs, char from, char to, char spare) {
        if (discs == 0) return;
        hanoi(discs - 1, from, spare, to);
        moves = moves * 3 + from - to;
        hanoi(discs - 1, spare, to, from);
    }

    public static void main(String[] args) {
        hanoi(8, 'a', 'b', 'c');
        System.out.println(fibonacci(15) + " " + ackermann(2, 20) + " " + even(301) + " " + harmonic(300) + " " + moves);
    }
}
