/** Finally blocks reached by return, break, continue and throw, and those that replace the outcome. */
public class Finally {
    static int trail;

    static void mark(int step) { trail = trail * 31 + step; }

    static long leave(int how) {
        long result = 1L << 40;
        outer:
        for (int i = 0; i < 2; i++) {
            try {
                try {
                    if (how == 1) return result;
                    if (how == 2) break outer;
                    if (how == 3) continue;
                    if (how == 4) throw new IllegalArgumentException();
                    if (how == 5) result /= how - 5;
                } catch (ArithmeticException e) {
                    mark(1);
                    throw new IllegalStateException(e);
                } finally {
                    result++;
                    mark(2);
                }
                mark(3);
            } finally {
                mark(4);
            }
        }
        return result;
    }

    @SuppressWarnings("finally")
    static double replace(int how) {
        try {
            return leave(how);
        } finally {
            if (how == 4) return -0.5;
        }
    }

    public static void main(String[] args) {
        double sum = 0;
        for (int i = 0; i < 500; i++) {
            try {
                sum += replace(i < 320 ? i & 1 : i % 6);
            } catch (IllegalStateException e) {
                mark(5);
            }
        }
        System.out.println((long) sum + " " + trail);
    }
}
