package java.lang;

import java.io.InputStream;

/** {@code System.in}. */
final class StandardInput extends InputStream {
    public int read() { return System.readByte(); }
}
