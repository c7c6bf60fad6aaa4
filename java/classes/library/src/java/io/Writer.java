package java.io;

public abstract class Writer implements Appendable, Closeable {
    public abstract void write(char[] text, int start, int length) throws IOException;
    public abstract void flush() throws IOException;

    public void write(int c) throws IOException { write(new char[] {(char) c}); }
    public void write(char[] text) throws IOException { write(text, 0, text.length); }
    public void write(String text) throws IOException { write(text.toCharArray()); }
    public Writer append(char c) throws IOException { return append(String.valueOf(c)); }
    public Writer append(CharSequence text, int start, int end) throws IOException { return append(text.subSequence(start, end)); }

    public Writer append(CharSequence text) throws IOException {
        write(String.valueOf(text));
        return this;
    }
}
