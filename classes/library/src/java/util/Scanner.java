package java.util;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.util.function.Function;

/** Splits its input at white space. */
public final class Scanner implements Iterator<String>, Closeable {
    private final Reader source;
    /** What has been read but not taken. */
    private final StringBuilder ahead = new StringBuilder();

    public Scanner(InputStream source) { this.source = new InputStreamReader(source); }
    public Scanner(String source) { this.source = new StringReader(source); }

    private int peek(int index) {
        try {
            for (int next; ahead.length() <= index && (next = source.read()) >= 0; ) ahead.append((char) next);
        } catch (IOException e) {
            return -1;
        }
        return index < ahead.length() ? ahead.charAt(index) : -1;
    }

    private int skip(int at, boolean spaces) {
        while (peek(at) >= 0 && Character.isWhitespace(peek(at)) == spaces) at++;
        return at;
    }

    private <T> T parse(Function<String, T> parser) {
        int start = skip(0, true);
        try {
            return hasNext() ? parser.apply(ahead.substring(start, skip(start, false))) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private <T> T take(Function<String, T> parser) {
        T value = parse(parser);
        if (value == null) throw hasNext() ? new InputMismatchException() : new NoSuchElementException();
        ahead.delete(0, skip(skip(0, true), false));
        return value;
    }

    public boolean hasNext() { return peek(skip(0, true)) >= 0; }
    public boolean hasNextLine() { return peek(0) >= 0; }
    public boolean hasNextInt() { return parse(Integer::valueOf) != null; }
    public boolean hasNextLong() { return parse(Long::valueOf) != null; }
    public boolean hasNextDouble() { return parse(Double::valueOf) != null; }
    public String next() { return take(token -> token); }
    public int nextInt() { return take(Integer::valueOf); }
    public long nextLong() { return take(Long::valueOf); }
    public double nextDouble() { return take(Double::valueOf); }
    public void close() {}

    public String nextLine() {
        if (!hasNextLine()) throw new NoSuchElementException("No line found");
        int end = 0;
        while (peek(end) >= 0 && peek(end) != '\n' && peek(end) != '\r') end++;
        String line = ahead.substring(0, end);
        ahead.delete(0, end + (peek(end) == '\r' && peek(end + 1) == '\n' ? 2 : 1));
        return line;
    }
}
