package java.io;

public class PrintWriter extends Writer {
    private interface Output {
        void run() throws IOException;
    }

    private final Writer target;
    private final boolean autoFlush;
    private boolean failed;

    public PrintWriter(Writer target) { this(target, false); }
    public PrintWriter(OutputStream target) { this(target, false); }
    public PrintWriter(OutputStream target, boolean autoFlush) { this(new BufferedWriter(new OutputStreamWriter(target)), autoFlush); }

    public PrintWriter(Writer target, boolean autoFlush) {
        this.target = target;
        this.autoFlush = autoFlush;
    }

    private void attempt(Output output) {
        try {
            output.run();
        } catch (IOException e) {
            failed = true;
        }
    }

    private PrintWriter writeWhole(String text) {
        write(text);
        if (autoFlush) flush();
        return this;
    }

    public boolean checkError() { return failed; }
    public void write(char[] text, int start, int length) { attempt(() -> target.write(text, start, length)); }
    public void write(String text) { attempt(() -> target.write(text)); }
    public void flush() { attempt(target::flush); }
    public void close() { attempt(target::close); }
    public PrintWriter printf(String format, Object... arguments) { return format(format, arguments); }
    public PrintWriter format(String format, Object... arguments) { return writeWhole(String.format(format, arguments)); }
    public void println() { writeWhole("\n"); }
    public void print(Object value) { write(String.valueOf(value)); }
    public void print(boolean value) { write(String.valueOf(value)); }
    public void print(char value) { write(String.valueOf(value)); }
    public void print(char[] value) { write(String.valueOf(value)); }
    public void print(int value) { write(String.valueOf(value)); }
    public void print(long value) { write(String.valueOf(value)); }
    public void print(float value) { write(String.valueOf(value)); }
    public void print(double value) { write(String.valueOf(value)); }
    public void print(String value) { write(String.valueOf(value)); }
    public void println(Object value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(boolean value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(char value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(char[] value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(int value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(long value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(float value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(double value) { writeWhole(String.valueOf(value).concat("\n")); }
    public void println(String value) { writeWhole(String.valueOf(value).concat("\n")); }
}
