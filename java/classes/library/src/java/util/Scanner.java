package java.util;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Splits its input at white space, and reads numbers as the locale {@code en_US} writes them. */
public final class Scanner implements Iterator<String>, Closeable {
    private final Reader source;
    /** What has been read but not taken. */
    private final StringBuilder ahead = new StringBuilder();
    private boolean isClosed;

    public Scanner(InputStream source) { this.source = new InputStreamReader(source); }
    public Scanner(String source) { this.source = new StringReader(source); }

    private int peek(int index) {
        if (isClosed) throw new IllegalStateException("Scanner closed");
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

    /** The next token, or null at the end. */
    private String token() {
        int start = skip(0, true);
        return peek(start) < 0 ? null : ahead.substring(start, skip(start, false));
    }

    /** A parser gives null for a token of another form. */
    private boolean has(Function<String, ?> parser) {
        try {
            return hasNext() && parser.apply(token()) != null;
        } catch (NumberFormatException outOfRange) {
            return false;
        }
    }

    /** The white space before the token is taken even if the token is not. */
    private <T> T take(Function<String, T> parser) {
        ahead.delete(0, skip(0, true));
        String token = token();
        if (token == null) throw new NoSuchElementException();
        T value;
        try {
            value = parser.apply(token);
        } catch (NumberFormatException outOfRange) {
            throw new InputMismatchException(outOfRange.getMessage());
        }
        if (value == null) throw new InputMismatchException();
        ahead.delete(0, token.length());
        return value;
    }

    private static boolean isPlainInteger(String token) {
        int start = token.charAt(0) == '-' || token.charAt(0) == '+' ? 1 : 0;
        int end = start;
        while (end < token.length() && Character.isDigit(token.charAt(end))) end++;
        return end > start && end == token.length();
    }

    private static boolean isInteger(String token) { return isPlainInteger(token) || token.indexOf(',') > 0 && Forms.GROUPED.matcher(token).matches(); }
    private static Integer toInt(String token) { return isInteger(token) ? Integer.valueOf(token.replace(",", "")) : null; }
    private static Long toLong(String token) { return isInteger(token) ? Long.valueOf(token.replace(",", "")) : null; }

    private static Double toDouble(String token) {
        boolean isReal = isPlainInteger(token) || Forms.REAL.matcher(token).matches();
        return isReal ? Double.valueOf(token.replace(",", "").replace("\u221e", "Infinity")) : null;
    }

    /** Compiled only for input that needs them. */
    private static final class Forms {
        private static final String GROUPS = "[1-9]\\d?\\d?(?:,\\d\\d\\d)+";
        private static final String DECIMAL = "(?:(?:\\d+|" + GROUPS + ")(?:\\.\\d*)?|\\.\\d+)(?:[eE][-+]?\\d+)?";
        private static final String HEXADECIMAL = "0[xX][0-9a-fA-F]*\\.[0-9a-fA-F]+(?:[pP][-+]?\\d+)?";
        static final Pattern GROUPED = Pattern.compile("[-+]?" + GROUPS);
        static final Pattern REAL = Pattern.compile("[-+]?(?:" + DECIMAL + "|" + HEXADECIMAL + "|NaN|Infinity|\u221e)");
    }

    public boolean hasNext() { return peek(skip(0, true)) >= 0; }
    public boolean hasNextLine() { return peek(0) >= 0; }
    public boolean hasNextInt() { return has(Scanner::toInt); }
    public boolean hasNextLong() { return has(Scanner::toLong); }
    public boolean hasNextDouble() { return has(Scanner::toDouble); }
    public String next() { return take(token -> token); }
    public int nextInt() { return take(Scanner::toInt); }
    public long nextLong() { return take(Scanner::toLong); }
    public double nextDouble() { return take(Scanner::toDouble); }

    public void close() {
        isClosed = true;
        try {
            source.close();
        } catch (IOException ignored) {
            // A Scanner hides the errors of its source.
        }
    }

    public String nextLine() {
        if (!hasNextLine()) throw new NoSuchElementException("No line found");
        int end = 0;
        while (peek(end) >= 0 && "\n\r\u0085\u2028\u2029".indexOf(peek(end)) < 0) end++;
        String line = ahead.substring(0, end);
        ahead.delete(0, end + (peek(end) == '\r' && peek(end + 1) == '\n' ? 2 : 1));
        return line;
    }
}
