package java.util;

/** Only those that format numbers and change case alike. */
public final class Locale {
    public static final Locale ROOT = new Locale("");
    public static final Locale ENGLISH = new Locale("en");
    public static final Locale US = new Locale("en_US");

    private static Locale chosen = US;

    private final String name;

    private Locale(String name) { this.name = name; }

    public static Locale getDefault() { return chosen; }
    public static void setDefault(Locale locale) { chosen = locale; }
    public String toString() { return name; }
}
