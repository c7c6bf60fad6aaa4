/** Table and lookup switches, on ints, strings and enums, with cases first taken once they are hot. */
public class Switches {
    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    @SuppressWarnings("fallthrough")
    static int dense(int n) {
        int result = 0;
        switch (n) {
            case -2: result += 1;
            case -1: result += 10; break;
            case 0: return 7;
            case 2: case 3: result = n * n;
            default: result += 100;
            case 4: result += 1000;
        }
        return result;
    }

    static long sparse(int n) {
        return 1L + switch (n) {
            case Integer.MIN_VALUE -> 1;
            case -5000 -> 2;
            case 0 -> 3;
            case 4096 -> 4;
            case 1_000_000 -> 5;
            case Integer.MAX_VALUE -> 6;
            default -> n;
        };
    }

    static int topOfRange(int n) {
        switch (n) {
            case Integer.MAX_VALUE - 2: return 1;
            case Integer.MAX_VALUE - 1: return 2;
            case Integer.MAX_VALUE: return 3;
            default: return 4;
        }
    }

    /** "Aa" and "BB" have the same hash. */
    static int word(String text) {
        return switch (text) {
            case "Aa" -> 1;
            case "BB" -> 2;
            case "", "z" -> 3;
            default -> { int length = text.length(); yield -length; }
        };
    }

    static char colour(Suit suit) {
        return switch (suit) {
            case CLUBS, SPADES -> 'b';
            case DIAMONDS, HEARTS -> 'r';
        };
    }

    public static void main(String[] args) {
        int[] keys = {0, 2, 4096, -1, -2, 1, 3, 4, 5, -5000, 1_000_000, Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE - 2};
        String[] words = {"Aa", "z", "BB", "", "C#", "other"};
        Suit[] suits = Suit.values();
        long sum = 0;
        for (int i = 0; i < 450; i++) {
            int choice = i < 350 ? i & 1 : i;
            int key = keys[choice % keys.length];
            sum = sum * 3 + dense(key) + sparse(key) + topOfRange(key) + word(words[choice % 6]) + colour(suits[choice % 4]);
        }
        System.out.println(sum);
        try {
            word(null);
        } catch (NullPointerException e) {
            System.out.println("no case for null");
        }
    }
}
