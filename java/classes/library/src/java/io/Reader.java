package java.io;

public abstract class Reader implements Closeable {
    public abstract int read(char[] text, int start, int length) throws IOException;

    public int read(char[] text) throws IOException { return read(text, 0, text.length); }

    public int read() throws IOException {
        char[] one = new char[1];
        return read(one) < 0 ? -1 : one[0];
    }
}
