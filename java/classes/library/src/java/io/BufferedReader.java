package java.io;

public class BufferedReader extends Reader {
    private final Reader source;
    private boolean afterReturn;

    public BufferedReader(Reader source) { this.source = source; }

    public void close() throws IOException { source.close(); }

    public int read(char[] text, int start, int length) throws IOException {
        if (length == 0) return 0;
        int count = source.read(text, start, length);
        if (afterReturn && count > 0 && text[start] == '\n') {
            System.arraycopy(text, start + 1, text, start, --count);
            if (count == 0) count = source.read(text, start, length);
        }
        afterReturn = false;
        return count;
    }

    public String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = read()) >= 0; line.append((char) next)) {
            afterReturn = next == '\r';
            if (afterReturn || next == '\n') return line.toString();
        }
        return line.isEmpty() ? null : line.toString();
    }
}
