/** OutOfMemoryError is caught, in cold code and in hot, and the heap still serves afterwards. */
public class Exhaustion {
    static long allocate(int length, long kept) {
        try {
            return kept + new long[length].length;
        } catch (OutOfMemoryError e) {
            System.out.println("no room for " + length + " longs");
            return -kept;
        }
    }

    public static void main(String[] args) {
        int[] witness = {1, 2, 3};
        long sum = allocate(Integer.MAX_VALUE, 1L << 40);
        for (int i = 0; i < 1200; i++) sum = allocate(i == 400 ? Integer.MAX_VALUE - 1 : i & 7, sum);
        try {
            System.out.println(new Object[2][Integer.MAX_VALUE].length);
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
        System.out.println(sum + " " + witness[2] + " " + new int[1000].length);
    }
}
