import java.util.Arrays;
import java.util.Random;

/** The boxes, Math, Random, and numbers to and from text. */
public class LibraryNumbers {
    static void show(Object... values) { System.out.println(Arrays.toString(values)); }

    static void fail(Runnable action) {
        try {
            action.run();
            show("no exception");
        } catch (RuntimeException e) {
            show(e);
        }
    }

    public static void main(String[] args) {
        show(Integer.valueOf(127) == Integer.valueOf(127), Long.valueOf(-128) == Long.valueOf(-128), Character.valueOf('a') == Character.valueOf('a'),
            Integer.valueOf(1).equals(1L), Double.valueOf(0.0).equals(-0.0), Long.hashCode(-5), Double.hashCode(1.5), Boolean.hashCode(true));
        show(Integer.MIN_VALUE, Integer.toHexString(-2), Integer.toBinaryString(10), Long.toString(-255, 16), Integer.parseInt("-2147483648"),
            Long.parseLong("+ff", 16), Integer.bitCount(-1), Long.numberOfTrailingZeros(1L << 40), Integer.highestOneBit(100), Integer.reverse(6));
        show(100.0, 1e7, 1234567.125, 0.001, 1e-4, -1.0 / 3, 1.1f, 1e10f, (float) Integer.MAX_VALUE, (double) Long.MAX_VALUE, Double.MAX_VALUE,
            Double.MIN_VALUE, Float.MIN_VALUE, Double.parseDouble(" -1.5e3 "), Float.parseFloat("0.1f"));
        show(Math.sqrt(2), Math.pow(2, 10), Math.floor(-1.5), Math.ceil(-0.5), Math.rint(2.5), Math.round(-2.5), Math.round(0.49999999999999994),
            Math.abs(-0.0), Math.min(0.0, -0.0), Math.max(1f, Float.NaN), Math.floorMod(-7, 3), Math.floorDiv(-7L, 2), Math.abs(Integer.MIN_VALUE));
        Random random = new Random(42);
        show(random.nextInt(), random.nextInt(10), random.nextInt(64), random.nextLong(), random.nextDouble(), random.nextBoolean(), random.nextInt(5, 50));
        fail(() -> Integer.parseInt("2147483648"));
        fail(() -> Long.parseLong("", 2));
        fail(() -> Byte.parseByte("200"));
        fail(() -> Double.parseDouble("1x"));
        fail(() -> Math.addExact(Integer.MAX_VALUE, 1));
        fail(() -> Math.multiplyExact(1L << 32, 1L << 31));
    }
}
