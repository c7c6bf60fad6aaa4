package java.lang;

import java.io.InputStream;
import java.io.PrintStream;

/** The standard streams, and the runtime's services. */
public final class System {
    public static PrintStream out = new StandardOutput(1);
    public static PrintStream err = new StandardOutput(2);
    public static InputStream in = new StandardInput();

    private System() {}

    public static native void arraycopy(Object source, int from, Object target, int to, int length);
    public static native int identityHashCode(Object object);
    public static native long nanoTime();
    public static native void gc();
    /** Ends the run, and says that the library has no {@code what}. Public for the sake of other packages. */
    public static native Error lacks(String what);
    static native void halt(int status);
    static native void write(int fd, char[] text);
    static native void writeByte(int fd, int value);
    static native int readByte();
    static native long heapBytes(int which);

    public static long currentTimeMillis() { return nanoTime() / 1_000_000; }
    public static void exit(int status) { halt(status); }
    public static void setOut(PrintStream stream) { out = stream; }
    public static void setErr(PrintStream stream) { err = stream; }
    public static void setIn(InputStream stream) { in = stream; }
    public static String getenv(String name) { return null; }
    public static String lineSeparator() { return "\n"; }
    public static String getProperty(String name) { return getProperty(name, null); }

    public static String getProperty(String name, String otherwise) {
        if (name.isEmpty()) throw new IllegalArgumentException("key can't be empty");
        return name.equals("line.separator") ? "\n" : name.equals("file.separator") ? "/" : name.equals("path.separator") ? ":" : otherwise;
    }
}
