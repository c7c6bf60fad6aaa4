package java.io;

public class OutputStreamWriter extends Writer {
    private final OutputStream target;

    public OutputStreamWriter(OutputStream target) { this.target = target; }

    public void write(char[] text, int start, int length) throws IOException { target.write(new String(text, start, length).getBytes()); }
    public void flush() throws IOException { target.flush(); }
    public void close() throws IOException { target.close(); }
}
