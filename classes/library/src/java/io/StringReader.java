package java.io;

public class StringReader extends Reader {
    private final String source;
    private int at;

    public StringReader(String source) { this.source = source; }

    public void close() {}

    public int read(char[] text, int start, int length) {
        if (at == source.length()) return -1;
        int count = Math.min(length, source.length() - at);
        source.getChars(at, at += count, text, start);
        return count;
    }
}
