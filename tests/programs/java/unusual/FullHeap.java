/** Fills the heap with live data, catches the error, lets go, and does it again. Run it with a small heap limit. */
public class FullHeap {
    static Object[] chain;

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            try {
                while (true) chain = new Object[] {chain, new long[32_768]};
            } catch (OutOfMemoryError e) {
                boolean held = chain != null;
                chain = null;
                System.out.println(e + " " + held);
            }
        }
    }
}
