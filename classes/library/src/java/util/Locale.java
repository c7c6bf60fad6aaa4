package java.util;

/** Only those that format numbers and change case alike. */
public final class Locale {
    public static final Locale ROOT = new Locale();
    public static final Locale ENGLISH = new Locale();
    public static final Locale US = new Locale();

    private Locale() {}

    public static Locale getDefault() { return US; }
    public static void setDefault(Locale locale) {}
}
