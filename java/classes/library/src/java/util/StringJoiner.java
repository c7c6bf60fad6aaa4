package java.util;

public final class StringJoiner {
    private final StringBuilder text;
    private final String separator;
    private final String suffix;
    private String empty;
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

    public int length() { return toString().length(); }
    public String toString() { return !any && empty != null ? empty : text.toString().concat(suffix); }

    public StringJoiner setEmptyValue(CharSequence empty) {
        this.empty = empty.toString();
        return this;
    }
}
