/** Builds an old heap, then dirties some of its cards before each of many nursery collections. */
public class Cards {
    /** It fills a card, in 32 bits and in 64. */
    static final class Holder {
        Object young;
        long a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;
        long c0, c1, c2, c3, c4, c5, c6, c7, c8, c9;
    }

    static Holder[] old;
    static int length;

    static void begin() { }

    static void end() { }

    public static void main(String[] args) {
        int dirty = Integer.parseInt(args[1]), rounds = Integer.parseInt(args[2]);
        old = new Holder[Integer.parseInt(args[0])];
        for (int i = 0; i < old.length; i++) old[i] = new Holder();
        System.gc();
        Object young = new Object();
        begin();
        for (int round = 0; round < rounds; round++) {
            // The same cards, spread over the whole of the old heap.
            for (int i = 0; i < dirty; i++) old[i * (old.length / dirty)].young = young;
            // Four of these fill the nursery.
            for (int i = 0; i < 4; i++) length += new byte[1_000_000].length;
        }
        end();
    }
}
