package java.io;

/** Decodes a line at a time, so that it never waits for more input than that. */
public class InputStreamReader extends Reader {
    private final InputStream source;
    private StringReader line = new StringReader("");

    public InputStreamReader(InputStream source) { this.source = source; }


    public void close() throws IOException {
        line.close();
        source.close();
    }

    public int read(char[] text, int start, int length) throws IOException {
        int count = line.read(text, start, length);
        if (count >= 0) return count;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int next = 0; next != '\n' && (next = source.read()) >= 0; ) bytes.write(next);
        line = new StringReader(bytes.toString());
        return line.read(text, start, length);
    }
}
