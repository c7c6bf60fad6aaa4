package java.lang;

import java.lang.reflect.Constructor;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The frames of the current thread, as sparcwalk's walker finds them. An inlined method is a frame too. */
public final class StackWalker {
    public enum Option { RETAIN_CLASS_REFERENCE, SHOW_REFLECT_FRAMES, SHOW_HIDDEN_FRAMES }

    public interface StackFrame {
        String getClassName();
        String getMethodName();
        Class<?> getDeclaringClass();
        default String getDescriptor() { throw new UnsupportedOperationException(); }
        int getByteCodeIndex();
        String getFileName();
        int getLineNumber();
        boolean isNativeMethod();
        StackTraceElement toStackTraceElement();
    }

    /** Most callers are this near, so {@code getCallerClass} looks no further at first. */
    private static final int NEAR_FRAMES = 16;
    private static final StackWalker PLAIN = new StackWalker(Set.of());

    private final boolean retainsClasses;
    private final boolean showsHidden;
    private final boolean showsReflection;

    private StackWalker(Set<Option> options) {
        retainsClasses = options.contains(Option.RETAIN_CLASS_REFERENCE);
        showsHidden = options.contains(Option.SHOW_HIDDEN_FRAMES);
        showsReflection = showsHidden || options.contains(Option.SHOW_REFLECT_FRAMES);
    }

    /** The method and the bci of each scope in so many physical frames, youngest first. */
    private static native int[] backtrace(int frames);
    private static native Class<?> holder(int method);
    private static native boolean isHidden(int method);
    private static native String descriptor(int method);

    public static StackWalker getInstance() { return PLAIN; }
    public static StackWalker getInstance(Option option) { return getInstance(Set.of(option)); }
    public static StackWalker getInstance(Set<Option> options) { return options.isEmpty() ? PLAIN : new StackWalker(Set.copyOf(options)); }

    public static StackWalker getInstance(Set<Option> options, int estimateDepth) {
        if (estimateDepth <= 0) throw new IllegalArgumentException("estimateDepth must be > 0");
        return getInstance(options);
    }

    public <T> T walk(Function<? super Stream<StackFrame>, ? extends T> function) {
        Objects.requireNonNull(function);
        Frames frames = new Frames(backtrace(Integer.MAX_VALUE), showsHidden, showsReflection);
        try {
            return function.apply(Stream.over(() -> frames));
        } finally {
            frames.isClosed = true;
        }
    }

    public void forEach(Consumer<? super StackFrame> action) {
        Objects.requireNonNull(action);
        new Frames(backtrace(Integer.MAX_VALUE), showsHidden, showsReflection).forEachRemaining(action);
    }

    public Class<?> getCallerClass() {
        if (!retainsClasses) throw new UnsupportedOperationException("This stack walker does not have RETAIN_CLASS_REFERENCE access");
        Class<?> caller = callerWithin(NEAR_FRAMES);
        if (caller == null) caller = callerWithin(Integer.MAX_VALUE);
        if (caller == null) throw new IllegalCallerException("no caller frame");
        return caller;
    }

    private Class<?> callerWithin(int depth) {
        Frames frames = new Frames(backtrace(depth), false, false);
        if (frames.hasNext()) frames.next();
        return frames.hasNext() ? frames.next().getDeclaringClass() : null;
    }

    private final class Frames implements Iterator<StackFrame> {
        private final int[] scopes;
        private final boolean withHidden;
        private final boolean withReflection;
        private int at;
        boolean isClosed;

        Frames(int[] scopes, boolean withHidden, boolean withReflection) {
            this.scopes = scopes;
            this.withHidden = withHidden;
            this.withReflection = withReflection;
            while (holderAt(at) == StackWalker.class) at += 2;
        }

        private Class<?> holderAt(int index) { return index < scopes.length ? holder(scopes[index]) : null; }

        /** Here {@code Constructor} does its work through {@code Class}. */
        private boolean isReflection(int index) {
            while (holderAt(index) == Class.class) index += 2;
            return holderAt(index) == Constructor.class;
        }

        public boolean hasNext() {
            if (isClosed) throw new IllegalStateException("This stack stream is not valid for walking.");
            while (at < scopes.length && (!withHidden && isHidden(scopes[at]) || !withReflection && isReflection(at))) at += 2;
            return at < scopes.length;
        }

        public StackFrame next() {
            if (!hasNext()) throw new NoSuchElementException();
            at += 2;
            return new Frame(scopes[at - 2], scopes[at - 1]);
        }
    }

    private final class Frame implements StackFrame {
        private final int method;
        private final int bci;
        private StackTraceElement element;

        Frame(int method, int bci) {
            this.method = method;
            this.bci = bci;
        }

        public StackTraceElement toStackTraceElement() { return element != null ? element : (element = Throwable.frame(method, bci)); }
        public String getClassName() { return holder(method).getName(); }
        public String getMethodName() { return toStackTraceElement().getMethodName(); }
        public String getFileName() { return toStackTraceElement().getFileName(); }
        public int getLineNumber() { return toStackTraceElement().getLineNumber(); }
        public boolean isNativeMethod() { return toStackTraceElement().isNativeMethod(); }
        public int getByteCodeIndex() { return isNativeMethod() ? -1 : bci; }
        public String toString() { return toStackTraceElement().toString(); }
        public String getDescriptor() { return descriptor(method); }

        public Class<?> getDeclaringClass() {
            if (!retainsClasses) throw new UnsupportedOperationException("No access to RETAIN_CLASS_REFERENCE");
            return holder(method);
        }
    }
}
