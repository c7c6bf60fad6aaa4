/** String concatenation of every type, with nulls, the recipe's own marker characters, and text beyond ASCII. */
public class Concatenation {
    static class Silent { @Override public String toString() { return null; } }

    static String label(int i, char c, boolean z) { return "<" + i + c + z + ">"; }

    public static void main(String[] args) {
        byte b = -8;
        short s = 300;
        long l = Long.MIN_VALUE;
        float f = 1.25f;
        double d = 1e-5;
        Object nothing = null;
        String missing = null;
        System.out.println(b + s + "|" + b + s + '|' + l + f + d + nothing + missing + new Silent() + (char) (b + 'i'));
        missing += missing;
        System.out.println(missing);
        String markers = "\u0001" + b + "\u0002" + s + "\0";
        System.out.println(markers.length() + " " + markers.hashCode());
        String foreign = "\u00e9\u20ac" + s + "\ud83d\ude00";
        System.out.println(foreign.length() + " " + foreign.hashCode() + " " + foreign.codePointAt(5));

        int length = 0;
        String grown = "";
        for (int i = 0; i < 300; i++) {
            String label = label(i - 150, (char) ('a' + i % 26), i % 3 == 0);
            length += label.length() + label.charAt(2);
            if (i % 60 == 0) grown += label;
        }
        System.out.println(length + grown);
        String built = "ab" + (char) ('c' + args.length);
        System.out.println((built == "abc") + " " + (built.intern() == "abc") + " " + ("a" + "bc" == "abc"));
    }
}
