/** Objects that move while a compiled frame, and an old object, hold the only pointers to them. */
public class Moving {
    static final class Box {
        int value;
        Box next;

        Box(int value) { this.value = value; }
    }

    static Box old;
    static int length;

    /** Makes enough garbage to fill the nursery. */
    static void churn() {
        for (int i = 0; i < 5; i++) length += new byte[1_000_000].length;
    }

    static int hold(Box box) {
        System.gc();
        moved();
        return box.value;
    }

    static void moved() { }

    static void link() { old.next = new Box(35); }

    static void linked() { }

    public static void main(String[] args) {
        old = new Box(0);
        int held = hold(new Box(7));
        link();
        linked();
        churn();
        System.out.println(held + old.next.value);
    }
}
