import java.io.Serializable;
import java.util.Arrays;

/** Arrays of every element type and of several dimensions, with their clones, copies and type tests. */
public class ArrayKinds {
    static final boolean[] flags = new boolean[7];
    static final byte[] bytes = new byte[7];
    static final char[] chars = new char[7];
    static final short[] shorts = new short[7];
    static final int[] ints = new int[7];
    static final long[] longs = new long[7];
    static final float[] floats = new float[7];
    static final double[] doubles = new double[7];

    static long turn(int i) {
        int at = i % 7;
        int value = i * 0x9e3779b1;
        long old = (flags[at] ? 1 : 0) + bytes[at] + chars[at] + shorts[at] + ints[at] + longs[at] + (long) floats[at] + (long) doubles[at];
        flags[at] = value < 0;
        bytes[at] = (byte) value;
        chars[at] = (char) value;
        shorts[at] = (short) value;
        ints[at] = value;
        longs[at] = (long) value << 20;
        floats[at] = value / 3f;
        doubles[at] = value / 7.0;
        return old;
    }

    static int kind(Object o) {
        return (o instanceof int[] ? 1 : 0) + (o instanceof Object[] ? 2 : 0) + (o instanceof long[][] ? 4 : 0)
            + (o instanceof CharSequence[] ? 8 : 0) + (o instanceof Cloneable ? 16 : 0) + (o instanceof Cloneable[] ? 32 : 0)
            + (o instanceof Serializable ? 64 : 0);
    }

    public static void main(String[] args) {
        long[][][] cube = new long[3][4][5];
        String[][][] partial = new String[2][3][];
        Object[] samples = {ints, cube, cube[1], args, partial, new int[0][9], "text", null, bytes};
        long sum = 0;
        for (int i = 0; i < 350; i++) sum = sum * 3 + turn(i) + (cube[i % 3][i % 4][i % 5] += i) + kind(samples[i % 9]);
        System.out.println(sum + " " + partial[1][2] + " " + partial[1].length);
        for (Object sample : samples) System.out.println(kind(sample) + " " + (sample == null ? "-" : sample.getClass().getName()));

        int[] row = {1, 2, 3, 4, 5, 6};
        int[] twin = row.clone();
        System.arraycopy(row, 0, row, 2, 4);
        System.arraycopy(twin, 2, twin, 0, 4);
        System.out.println(Arrays.toString(row) + Arrays.toString(twin) + (cube.clone()[2] == cube[2]) + bytes.clone()[6]);
    }
}
