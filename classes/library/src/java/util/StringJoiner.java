package java.util;

public final class StringJoiner {
    private final StringBuilder text;
    private final String separator;
    private final String suffix;
    private boolean any;

    public StringJoiner(CharSequence separator) { this(separator, "", ""); }

    public StringJoiner(CharSequence separator, CharSequence prefix, CharSequence suffix) {
        text = new StringBuilder(prefix);
        this.separator = separator.toString();
        this.suffix = suffix.toString();
    }

    public StringJoiner add(CharSequence part) {
        if (any) text.append(separator);
        any = true;
        text.append(part);
        return this;
    }

    public int length() { return text.length() + suffix.length(); }
    public String toString() { return text.toString().concat(suffix); }
}
