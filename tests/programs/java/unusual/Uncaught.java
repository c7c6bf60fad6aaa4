/** Ends with status 1, and a stack trace on standard error. */
public class Uncaught {
    static int check(int n) {
        if (n == 400) throw new IllegalStateException("round " + n, new ArithmeticException("inner"));
        return n;
    }

    public static void main(String[] args) {
        int sum = 0;
        try {
            for (int i = 0; ; i++) sum += check(i);
        } finally {
            System.out.println(sum);
        }
    }
}
