package java.io;

public abstract class InputStream implements Closeable {
    public abstract int read() throws IOException;
    public int read(byte[] bytes) throws IOException { return read(bytes, 0, bytes.length); }
    public void close() throws IOException {}

    public int read(byte[] bytes, int start, int length) throws IOException {
        int count = 0;
        for (int next; count < length && (next = read()) >= 0; count++) bytes[start + count] = (byte) next;
        return count == 0 && length > 0 ? -1 : count;
    }

    public byte[] readAllBytes() throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (int next; (next = read()) >= 0; ) all.write(next);
        return all.toByteArray();
    }
}
