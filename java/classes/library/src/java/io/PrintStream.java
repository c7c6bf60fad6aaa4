package java.io;

import java.util.Locale;

/** Prints values as UTF-8 text. A line is never split by another thread's. */
public class PrintStream extends OutputStream implements Appendable {
    private OutputStream target;
    private boolean failed;

    /** For a subclass that overrides {@code emit}, {@code write(int)} and {@code flush}. */
    protected PrintStream() {}

    public PrintStream(OutputStream target) { this.target = target; }
    public PrintStream(OutputStream target, boolean autoFlush) { this(target); }

    protected void emit(String text) {
        for (byte value : text.getBytes()) write(value);
    }

    public void write(int value) {
        try {
            target.write(value);
        } catch (IOException e) {
            failed = true;
        }
    }

    public void flush() {
        try {
            target.flush();
        } catch (IOException e) {
            failed = true;
        }
    }

    public synchronized void write(byte[] bytes, int start, int length) {
        for (int i = 0; i < length; i++) write(bytes[start + i]);
    }

    public void close() { flush(); }
    public boolean checkError() { return failed; }

    public synchronized void print(String text) { emit(text == null ? "null" : text); }
    public void print(Object value) { print(String.valueOf(value)); }
    public void print(boolean value) { print(String.valueOf(value)); }
    public void print(char value) { print(String.valueOf(value)); }
    public void print(char[] value) { print(String.valueOf(value)); }
    public void print(int value) { print(String.valueOf(value)); }
    public void print(long value) { print(String.valueOf(value)); }
    public void print(float value) { print(String.valueOf(value)); }
    public void print(double value) { print(String.valueOf(value)); }

    public synchronized void println(String text) {
        emit(text == null ? "null" : text);
        emit("\n");
    }

    public void println() { print("\n"); }
    public void println(Object value) { println(String.valueOf(value)); }
    public void println(boolean value) { println(String.valueOf(value)); }
    public void println(char value) { println(String.valueOf(value)); }
    public void println(char[] value) { println(String.valueOf(value)); }
    public void println(int value) { println(String.valueOf(value)); }
    public void println(long value) { println(String.valueOf(value)); }
    public void println(float value) { println(String.valueOf(value)); }
    public void println(double value) { println(String.valueOf(value)); }

    public PrintStream printf(String format, Object... arguments) { return format(format, arguments); }
    public PrintStream format(String format, Object... arguments) { return append(String.format(format, arguments)); }
    public PrintStream printf(Locale locale, String format, Object... arguments) { return format(format, arguments); }
    public PrintStream format(Locale locale, String format, Object... arguments) { return format(format, arguments); }
    public PrintStream append(char c) { return append(String.valueOf(c)); }
    public PrintStream append(CharSequence text, int start, int end) { return append(String.valueOf(text).substring(start, end)); }

    public PrintStream append(CharSequence text) {
        print(text);
        return this;
    }
}
