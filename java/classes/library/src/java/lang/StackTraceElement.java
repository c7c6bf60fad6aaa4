package java.lang;

import java.io.Serializable;
import java.util.Objects;

public final class StackTraceElement implements Serializable {
    private final String owner;
    private final String method;
    private final String file;
    private final int line;

    public StackTraceElement(String owner, String method, String file, int line) {
        this.owner = owner;
        this.method = method;
        this.file = file;
        this.line = line;
    }

    public String getClassName() { return owner; }
    public String getMethodName() { return method; }
    public String getFileName() { return file; }
    public int getLineNumber() { return line; }
    public boolean isNativeMethod() { return line == -2; }
    public int hashCode() { return (owner.hashCode() * 31 + method.hashCode()) * 31 + line; }

    public boolean equals(Object other) {
        return other instanceof StackTraceElement frame && line == frame.line && owner.equals(frame.owner)
                && method.equals(frame.method) && Objects.equals(file, frame.file);
    }

    public String toString() {
        String place = isNativeMethod() ? "Native Method" : file == null ? "Unknown Source" : line < 0 ? file : file + ":" + line;
        return (owner.startsWith("java.") ? "java.base/" : "") + owner + "." + method + "(" + place + ")";
    }
}
