/** Locals that the bytecodes treat as ints. */
public class NarrowLocals {
    static int sum;

    static void stop() { sum++; }

    static int inner(boolean flag, byte small, char letter, short half) {
        stop();
        return flag ? small + letter + half : 0;
    }

    static int outer(boolean flag, byte small, char letter, short half) {
        return inner(flag, small, letter, half) + (flag ? small + letter + half : 0);
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 1000; i++) sum += outer(true, (byte) -3, '\uffff', (short) -300);
    }
}
