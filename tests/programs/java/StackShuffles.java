/** Assignments used as values, which javac builds from every form of dup and pop. */
public class StackShuffles {
    static int sharedInt;
    static long sharedLong;

    int count;
    long total;
    double mean;
    byte small;
    String text = "";
    Integer boxed = 0;
    final int[] ints = new int[4];
    final long[] longs = new long[4];
    final double[] doubles = new double[4];
    final char[] chars = new char[4];
    final Object[] objects = new Object[4];

    long bump() { return ++total; }

    int tick() { return count++; }

    long shuffle(int i) {
        int a, b;
        long c, d;
        a = b = count += i;
        c = d = total += a;
        ints[i & 3] = ints[i + 1 & 3] += ints[i + 2 & 3]++ + b;
        longs[i & 3] = longs[i + 1 & 3] ^= longs[i + 2 & 3]-- + c;
        double e = doubles[i & 3] += mean = mean / 2 + i;
        Object o = objects[i & 3] = objects[i + 1 & 3] = this;
        bump();
        tick();
        return d + (long) e + (sharedInt += 3) + sharedLong++ + (small += 77) + chars[i & 3]-- + (o == this ? boxed++ : 0);
    }

    public static void main(String[] args) {
        StackShuffles s = new StackShuffles();
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum = sum * 7 + s.shuffle(i);
            if (i % 100 == 0) s.objects[0] = s.text += i;
        }
        System.out.println(sum + " " + s.ints[1] + " " + s.longs[2] + " " + s.text + " " + s.boxed);
    }
}
