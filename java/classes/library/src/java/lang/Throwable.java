package java.lang;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.function.Consumer;

/** The runtime makes throwables with no constructor, so every field works from zero. */
public class Throwable implements Serializable {
    private String detailMessage;
    private Throwable cause;
    private int[] backtrace;
    private boolean causeGiven;
    private boolean suppressionOff;
    private boolean traceOff;
    private StackTraceElement[] trace;
    private Throwable[] suppressed;

    public Throwable() { fillInStackTrace(); }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    public Throwable(String message) {
        fillInStackTrace();
        detailMessage = message;
    }

    protected Throwable(String message, Throwable cause, boolean suppression, boolean writableTrace) {
        if (writableTrace) fillInStackTrace();
        detailMessage = message;
        this.cause = cause;
        causeGiven = true;
        suppressionOff = !suppression;
        traceOff = !writableTrace;
    }

    private native int[] captureBacktrace();
    private static native String frameText(int method, int which);
    private static native int frameLine(int method, int bci);

    public String getMessage() { return detailMessage; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }

    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : getClass().getName() + ": " + message;
    }

    public Throwable initCause(Throwable cause) {
        if (causeGiven || this.cause != null) {
            throw new IllegalStateException("Can't overwrite cause with " + (cause == null ? "a null" : cause), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        causeGiven = true;
        return this;
    }

    public final void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        if (other == null) throw new NullPointerException("Cannot suppress a null exception.");
        if (suppressionOff) return;
        Throwable[] longer = new Throwable[suppressed == null ? 1 : suppressed.length + 1];
        if (suppressed != null) System.arraycopy(suppressed, 0, longer, 0, suppressed.length);
        longer[longer.length - 1] = other;
        suppressed = longer;
    }

    public final Throwable[] getSuppressed() { return suppressed == null ? new Throwable[0] : suppressed.clone(); }

    public Throwable fillInStackTrace() {
        if (!traceOff) {
            backtrace = captureBacktrace();
            trace = null;
        }
        return this;
    }

    public void setStackTrace(StackTraceElement[] frames) {
        if (!traceOff) trace = frames.clone();
    }

    public StackTraceElement[] getStackTrace() { return frames().clone(); }

    private StackTraceElement[] frames() {
        return trace != null ? trace : (trace = frames(backtrace));
    }

    static StackTraceElement[] frames(int[] backtrace) {
        StackTraceElement[] frames = new StackTraceElement[backtrace == null ? 0 : backtrace.length / 2];
        for (int i = 0; i < frames.length; i++) frames[i] = frame(backtrace[2 * i], backtrace[2 * i + 1]);
        return frames;
    }

    static StackTraceElement frame(int method, int bci) {
        return new StackTraceElement(frameText(method, 0), frameText(method, 1), frameText(method, 2), frameLine(method, bci));
    }

    public void printStackTrace() { printStackTrace(System.err); }

    public void printStackTrace(PrintStream out) {
        synchronized (out) {
            print(out::println, "", "", new StackTraceElement[0], new ArrayList<>());
        }
    }

    public void printStackTrace(PrintWriter out) { print(out::println, "", "", new StackTraceElement[0], new ArrayList<>()); }

    private void print(Consumer<String> out, String indent, String caption, StackTraceElement[] outer, ArrayList<Throwable> seen) {
        for (int i = 0; i < seen.size(); i++) {
            if (seen.get(i) == this) {
                out.accept(indent + caption + "[CIRCULAR REFERENCE: " + this + "]");
                return;
            }
        }
        seen.add(this);
        StackTraceElement[] frames = frames();
        int own = frames.length;
        for (int other = outer.length; own > 0 && other > 0 && frames[own - 1].equals(outer[other - 1]); other--) own--;
        out.accept(indent + caption + this);
        for (int i = 0; i < own; i++) out.accept(indent + "\tat " + frames[i]);
        if (own < frames.length) out.accept(indent + "\t... " + (frames.length - own) + " more");
        for (Throwable other : getSuppressed()) other.print(out, indent + "\t", "Suppressed: ", frames, seen);
        Throwable cause = getCause();
        if (cause != null) cause.print(out, indent, "Caused by: ", frames, seen);
    }
}
