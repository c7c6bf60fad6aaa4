import java.util.Arrays;

/** Arrays that span many cards and more than one deck, touched sparsely. */
public class LargeArrays {
    public static void main(String[] args) {
        Object[] references = new Object[80_000];
        long[] numbers = new long[100_000];
        byte[] bytes = new byte[1_000_001];
        for (int i = 0; i < 400; i++) {
            references[i * 199] = new int[] {i};
            numbers[i * 250] = (long) i << 35;
            bytes[bytes.length - 1 - i * 2500] = (byte) i;
        }
        references[references.length - 1] = "last";
        System.arraycopy(references, 0, references, 1, references.length - 2);
        numbers = Arrays.copyOf(numbers, 120_000);
        System.gc();
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum = sum * 3 + ((int[]) references[i * 199 + 1])[0] + numbers[i * 250] + numbers[119_999 - i] + bytes[i * 2500];
        }
        System.out.println(sum + " " + references[references.length - 1] + " " + references[199]);
    }
}
