package java.util;

import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Java has no generics over primitives, so each operation is here once for each element type. */
public class Arrays {
    private Arrays() {}

    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <T> List<T> asList(T... elements) { return new FixedList<>(Objects.requireNonNull(elements)); }

    private static int span(int start, int end) {
        if (start > end) throw new IllegalArgumentException(start + " > " + end);
        return end - start;
    }

    private static void checkRange(int length, int start, int end) {
        if (start > end) throw new IllegalArgumentException("fromIndex(" + start + ") > toIndex(" + end + ")");
        if (start < 0 || end > length) throw new ArrayIndexOutOfBoundsException(start < 0 ? start : end);
    }

    private static <A> A copy(A source, int length, int start, A target, int room) {
        System.arraycopy(source, start, target, 0, Math.min(length - start, room));
        return target;
    }

    @SuppressWarnings("unchecked")
    private static <T> T[] create(Class<?> arrayType, int length) {
        return (T[]) (arrayType == Object[].class ? new Object[length] : arrayType.getComponentType().newArray(length));
    }

    public static <T> T[] copyOf(T[] array, int length) { return copy(array, array.length, 0, create(array.getClass(), length), length); }
    public static <T> T[] copyOfRange(T[] array, int start, int end) { return copy(array, array.length, start, create(array.getClass(), span(start, end)), end - start); }
    public static void sort(Object[] array) { sort(array, null); }
    public static void sort(Object[] array, int start, int end) { sort(array, start, end, null); }
    public static <T> void sort(T[] array, Comparator<? super T> order) { sort(array, 0, array.length, order); }

    public static <T, U> T[] copyOf(U[] array, int length, Class<? extends T[]> type) {
        T[] target = create(type, length);
        copy(array, array.length, 0, target, length);
        return target;
    }

    public static <T> void sort(T[] array, int start, int end, Comparator<? super T> order) {
        checkRange(array.length, start, end);
        Sorting.sort(array, array.clone(), start, end, order);
    }

    public static <T> void setAll(T[] array, IntFunction<? extends T> maker) {
        for (int i = 0; i < array.length; i++) array[i] = maker.apply(i);
    }

    public static void setAll(int[] array, IntUnaryOperator maker) {
        for (int i = 0; i < array.length; i++) array[i] = maker.applyAsInt(i);
    }

    public static String deepToString(Object[] array) { return String.valueOf(nested(array)); }
    public static boolean deepEquals(Object[] a, Object[] b) { return Objects.equals(nested(a), nested(b)); }
    public static int deepHashCode(Object[] array) { return Objects.hashCode(nested(array)); }

    /** The value with every array in it turned into a list, which prints, compares and hashes as the array should. */
    private static Object nested(Object value) {
        if (value == null || !value.getClass().isArray()) return value;
        ArrayList<Object> list = new ArrayList<>();
        if (value instanceof Object[] array) for (Object element : array) list.add(nested(element));
        else if (value instanceof int[] array) for (int element : array) list.add(element);
        else if (value instanceof long[] array) for (long element : array) list.add(element);
        else if (value instanceof double[] array) for (double element : array) list.add(element);
        else if (value instanceof float[] array) for (float element : array) list.add(element);
        else if (value instanceof char[] array) for (char element : array) list.add(element);
        else if (value instanceof short[] array) for (short element : array) list.add(element);
        else if (value instanceof byte[] array) for (byte element : array) list.add(element);
        else if (value instanceof boolean[] array) for (boolean element : array) list.add(element);
        return list;
    }

    public static void fill(Object[] array, Object value) { fill(array, 0, array.length, value); }

    public static void fill(Object[] array, int start, int end, Object value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(Object[] a, Object[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (!Objects.equals(a[i], b[i])) return false;
        return true;
    }

    public static int hashCode(Object[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (Object element : array) hash = 31 * hash + Objects.hashCode(element);
        return hash;
    }

    public static String toString(Object[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static int binarySearch(Object[] array, Object key) { return binarySearch(array, key, null); }

    public static <T> int binarySearch(T[] array, T key, Comparator<? super T> comparator) {
        int low = 0;
        for (int high = array.length - 1; low <= high; ) {
            int middle = low + high >>> 1;
            int order = Sorting.compare(comparator, array[middle], key);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static int[] copyOf(int[] array, int length) { return copy(array, array.length, 0, new int[length], length); }
    public static int[] copyOfRange(int[] array, int start, int end) { return copy(array, array.length, start, new int[span(start, end)], end - start); }
    public static void fill(int[] array, int value) { fill(array, 0, array.length, value); }

    public static void fill(int[] array, int start, int end, int value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(int[] a, int[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(int[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (int element : array) hash = 31 * hash + element;
        return hash;
    }

    public static String toString(int[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(int[] array) { sort(array, 0, array.length); }

    public static void sort(int[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = array[start + i];
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = (int) keys[i];
    }

    public static int binarySearch(int[] array, int key) { return binarySearch(array, 0, array.length, key); }

    public static int binarySearch(int[] array, int start, int end, int key) {
        checkRange(array.length, start, end);
        int low = start;
        for (int high = end - 1; low <= high; ) {
            int middle = low + high >>> 1;
            int order = Integer.compare(array[middle], key);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static long[] copyOf(long[] array, int length) { return copy(array, array.length, 0, new long[length], length); }
    public static long[] copyOfRange(long[] array, int start, int end) { return copy(array, array.length, start, new long[span(start, end)], end - start); }
    public static void fill(long[] array, long value) { fill(array, 0, array.length, value); }

    public static void fill(long[] array, int start, int end, long value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(long[] a, long[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(long[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (long element : array) hash = 31 * hash + Long.hashCode(element);
        return hash;
    }

    public static String toString(long[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(long[] array) { sort(array, 0, array.length); }

    public static void sort(long[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = array[start + i];
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = keys[i];
    }

    public static int binarySearch(long[] array, long key) { return binarySearch(array, 0, array.length, key); }

    public static int binarySearch(long[] array, int start, int end, long key) {
        checkRange(array.length, start, end);
        int low = start;
        for (int high = end - 1; low <= high; ) {
            int middle = low + high >>> 1;
            int order = Long.compare(array[middle], key);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static double[] copyOf(double[] array, int length) { return copy(array, array.length, 0, new double[length], length); }
    public static double[] copyOfRange(double[] array, int start, int end) { return copy(array, array.length, start, new double[span(start, end)], end - start); }
    public static void fill(double[] array, double value) { fill(array, 0, array.length, value); }

    public static void fill(double[] array, int start, int end, double value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(double[] a, double[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (Double.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static int hashCode(double[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (double element : array) hash = 31 * hash + Double.hashCode(element);
        return hash;
    }

    public static String toString(double[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(double[] array) { sort(array, 0, array.length); }

    public static void sort(double[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = Sorting.flip(Double.doubleToLongBits(array[start + i]));
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = Double.longBitsToDouble(Sorting.flip(keys[i]));
    }

    public static int binarySearch(double[] array, double key) { return binarySearch(array, 0, array.length, key); }

    public static int binarySearch(double[] array, int start, int end, double key) {
        checkRange(array.length, start, end);
        int low = start;
        for (int high = end - 1; low <= high; ) {
            int middle = low + high >>> 1;
            int order = Double.compare(array[middle], key);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static float[] copyOf(float[] array, int length) { return copy(array, array.length, 0, new float[length], length); }
    public static float[] copyOfRange(float[] array, int start, int end) { return copy(array, array.length, start, new float[span(start, end)], end - start); }
    public static void fill(float[] array, float value) { fill(array, 0, array.length, value); }

    public static void fill(float[] array, int start, int end, float value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(float[] a, float[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (Float.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static int hashCode(float[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (float element : array) hash = 31 * hash + Float.hashCode(element);
        return hash;
    }

    public static String toString(float[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(float[] array) { sort(array, 0, array.length); }

    public static void sort(float[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = Sorting.flip(Double.doubleToLongBits(array[start + i]));
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = (float) Double.longBitsToDouble(Sorting.flip(keys[i]));
    }

    public static char[] copyOf(char[] array, int length) { return copy(array, array.length, 0, new char[length], length); }
    public static char[] copyOfRange(char[] array, int start, int end) { return copy(array, array.length, start, new char[span(start, end)], end - start); }
    public static void fill(char[] array, char value) { fill(array, 0, array.length, value); }

    public static void fill(char[] array, int start, int end, char value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(char[] a, char[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(char[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (char element : array) hash = 31 * hash + element;
        return hash;
    }

    public static String toString(char[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(char[] array) { sort(array, 0, array.length); }

    public static void sort(char[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = array[start + i];
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = (char) keys[i];
    }

    public static int binarySearch(char[] array, char key) { return binarySearch(array, 0, array.length, key); }

    public static int binarySearch(char[] array, int start, int end, char key) {
        checkRange(array.length, start, end);
        int low = start;
        for (int high = end - 1; low <= high; ) {
            int middle = low + high >>> 1;
            int order = Character.compare(array[middle], key);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static short[] copyOf(short[] array, int length) { return copy(array, array.length, 0, new short[length], length); }
    public static short[] copyOfRange(short[] array, int start, int end) { return copy(array, array.length, start, new short[span(start, end)], end - start); }
    public static void fill(short[] array, short value) { fill(array, 0, array.length, value); }

    public static void fill(short[] array, int start, int end, short value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(short[] a, short[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(short[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (short element : array) hash = 31 * hash + element;
        return hash;
    }

    public static String toString(short[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(short[] array) { sort(array, 0, array.length); }

    public static void sort(short[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = array[start + i];
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = (short) keys[i];
    }

    public static byte[] copyOf(byte[] array, int length) { return copy(array, array.length, 0, new byte[length], length); }
    public static byte[] copyOfRange(byte[] array, int start, int end) { return copy(array, array.length, start, new byte[span(start, end)], end - start); }
    public static void fill(byte[] array, byte value) { fill(array, 0, array.length, value); }

    public static void fill(byte[] array, int start, int end, byte value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(byte[] a, byte[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(byte[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (byte element : array) hash = 31 * hash + element;
        return hash;
    }

    public static String toString(byte[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(byte[] array) { sort(array, 0, array.length); }

    public static void sort(byte[] array, int start, int end) {
        checkRange(array.length, start, end);
        long[] keys = new long[end - start];
        for (int i = 0; i < keys.length; i++) keys[i] = array[start + i];
        Sorting.sort(keys);
        for (int i = 0; i < keys.length; i++) array[start + i] = (byte) keys[i];
    }

    public static boolean[] copyOf(boolean[] array, int length) { return copy(array, array.length, 0, new boolean[length], length); }
    public static boolean[] copyOfRange(boolean[] array, int start, int end) { return copy(array, array.length, start, new boolean[span(start, end)], end - start); }
    public static void fill(boolean[] array, boolean value) { fill(array, 0, array.length, value); }

    public static void fill(boolean[] array, int start, int end, boolean value) {
        checkRange(array.length, start, end);
        for (int i = start; i < end; i++) array[i] = value;
    }

    public static boolean equals(boolean[] a, boolean[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(boolean[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (boolean element : array) hash = 31 * hash + Boolean.hashCode(element);
        return hash;
    }

    public static String toString(boolean[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder().append('[');
        for (int i = 0; i < array.length; i++) (i == 0 ? text : text.append(", ")).append(array[i]);
        return text.append(']').toString();
    }

    public static <T> Stream<T> stream(T[] array) { return stream(array, 0, array.length); }
    public static <T> Stream<T> stream(T[] array, int start, int end) { return indexes(array.length, start, end).mapToObj(i -> array[i]); }
    public static IntStream stream(int[] array) { return stream(array, 0, array.length); }
    public static IntStream stream(int[] array, int start, int end) { return indexes(array.length, start, end).map(i -> array[i]); }
    public static LongStream stream(long[] array) { return stream(array, 0, array.length); }
    public static LongStream stream(long[] array, int start, int end) { return indexes(array.length, start, end).mapToLong(i -> array[i]); }
    public static DoubleStream stream(double[] array) { return stream(array, 0, array.length); }
    public static DoubleStream stream(double[] array, int start, int end) { return indexes(array.length, start, end).mapToDouble(i -> array[i]); }

    private static IntStream indexes(int length, int start, int end) {
        checkRange(length, start, end);
        return IntStream.range(start, end);
    }

    public static void setAll(long[] array, IntToLongFunction maker) {
        for (int i = 0; i < array.length; i++) array[i] = maker.applyAsLong(i);
    }

    public static void setAll(double[] array, IntToDoubleFunction maker) {
        for (int i = 0; i < array.length; i++) array[i] = maker.applyAsDouble(i);
    }

    public static int mismatch(int[] a, int[] b) {
        int at = 0;
        while (at < a.length && at < b.length && a[at] == b[at]) at++;
        return at == a.length && at == b.length ? -1 : at;
    }

    public static int compare(int[] a, int[] b) {
        int at = mismatch(a, b);
        return at >= 0 && at < a.length && at < b.length ? Integer.compare(a[at], b[at]) : a.length - b.length;
    }
}
