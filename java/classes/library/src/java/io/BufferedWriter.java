package java.io;

public class BufferedWriter extends Writer {
    private static final int CAPACITY = 8192;

    private final Writer target;
    private final StringBuilder buffer = new StringBuilder();

    public BufferedWriter(Writer target) { this.target = target; }

    public void newLine() throws IOException { write("\n"); }

    public synchronized void write(char[] text, int start, int length) throws IOException {
        if (buffer.append(text, start, length).length() >= CAPACITY) flush();
    }

    public synchronized void flush() throws IOException {
        target.write(buffer.toString());
        buffer.setLength(0);
        target.flush();
    }

    public void close() throws IOException {
        flush();
        target.close();
    }
}
