package java.io;

public class StringWriter extends Writer {
    private final StringBuffer buffer = new StringBuffer();

    public void write(char[] text, int start, int length) { buffer.append(text, start, length); }
    public void flush() {}
    public void close() {}
    public StringBuffer getBuffer() { return buffer; }
    public String toString() { return buffer.toString(); }
}
