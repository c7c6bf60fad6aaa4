package java.lang;

import java.io.PrintStream;

/** {@code System.out} or {@code System.err}: text goes to the runtime with no copy and no buffer. */
final class StandardOutput extends PrintStream {
    private final int fd;

    StandardOutput(int fd) { this.fd = fd; }

    protected void emit(String text) { System.write(fd, text.value); }
    public void write(int value) { System.writeByte(fd, value & 0xff); }
    public void flush() {}
}
