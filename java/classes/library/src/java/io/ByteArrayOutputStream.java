package java.io;

import java.util.Arrays;

public class ByteArrayOutputStream extends OutputStream {
    private byte[] bytes = new byte[32];
    private int size;

    public int size() { return size; }
    public void reset() { size = 0; }
    public byte[] toByteArray() { return Arrays.copyOf(bytes, size); }
    public String toString() { return new String(bytes, 0, size); }

    public synchronized void write(int value) {
        if (size == bytes.length) bytes = Arrays.copyOf(bytes, 2 * size);
        bytes[size++] = (byte) value;
    }
}
