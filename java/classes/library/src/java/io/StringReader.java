package java.io;

public class StringReader extends Reader {
    private final String source;
    private int at;
    private boolean isClosed;

    public StringReader(String source) { this.source = source; }

    public void close() { isClosed = true; }

    public int read(char[] text, int start, int length) throws IOException {
        if (isClosed) throw new IOException("Stream closed");
        if (length == 0) return 0;
        if (at == source.length()) return -1;
        int count = Math.min(length, source.length() - at);
        source.getChars(at, at += count, text, start);
        return count;
    }
}
