/** A trap in `b`, which is inlined in `a` and has locals besides its parameter. */
public class Unpacked {
    static int b(int n) {
        int twice = 2 * n, thrice = 3 * n;
        long wide = (long) n << 32;
        if (n == 300) return (int) (wide >> 32);
        return thrice - twice;
    }

    static int a(int n) {
        int result = b(n);
        return result + 1;
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int n = 0; n <= 300; n++) sum += a(n);
        System.out.println(sum);
    }
}
