import java.math.BigInteger;
import java.util.*;

/** Big integers, bit sets, and the less common forms of numbers. */
public class LibraryBits {
    static void show(Object... values) { System.out.println(Arrays.deepToString(values)); }

    public static void main(String[] args) {
        BigInteger[] numbers = {BigInteger.valueOf(Long.MIN_VALUE), new BigInteger("ffff0000ffffffff0001", 16), BigInteger.valueOf(0x1ffff), BigInteger.valueOf(-7)};
        for (BigInteger a : numbers) {
            show(a.bitLength(), a.hashCode(), a.longValue(), a.shiftRight(3), a.testBit(2), a.pow(2).toString(36));
            for (BigInteger b : numbers) show(a.subtract(b), a.multiply(a).add(BigInteger.TEN).divideAndRemainder(b), a.compareTo(b));
        }
        show(numbers[1].modPow(BigInteger.TEN, numbers[2]), numbers[0].gcd(BigInteger.valueOf(96)), BigInteger.ZERO, String.format("%,d", numbers[1]));
        BitSet bits = new BitSet();
        bits.set(62, 67);
        bits.flip(64);
        show(bits, bits.cardinality(), bits.length(), bits.nextClearBit(62), bits.hashCode());
        show(Integer.decode("-0x1f"), Long.parseUnsignedLong("18446744073709551615"), Long.toUnsignedString(-1, 7), Integer.parseUnsignedInt("4294967295"));
        show(Double.toHexString(-0.1), Float.toHexString(Float.MIN_VALUE), Math.fma(0.1, 10, -1), Math.IEEEremainder(7, 2), Math.scalb(3f, -150), Math.ulp(1f));
        show(Math.exp(1), StrictMath.exp(1), Math.pow(-8, 1 / 3.0), Math.pow(-2, 63), Math.pow(1, Double.NaN), Math.pow(-0.0, -1), Math.log(0), Math.exp(-745), Math.sin(1e22));
        List<String> list = new Vector<>(Arrays.asList("b", null, "a"));
        list.sort(Comparator.nullsLast(Comparator.naturalOrder()));
        Collections.rotate(list, 1);
        Set<String> same = Collections.newSetFromMap(new IdentityHashMap<>());
        show(list, same.add("a"), same.add(new String("a")), same.add("a"));
    }
}
