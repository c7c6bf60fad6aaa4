package java.lang;

import java.io.IOException;
import java.io.InputStream;

/** {@code System.in}. */
final class StandardInput extends InputStream {
    private boolean isClosed;

    public void close() { isClosed = true; }

    public int read() throws IOException {
        if (isClosed) throw new IOException("Stream closed");
        return System.readByte();
    }
}
