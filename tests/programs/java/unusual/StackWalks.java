import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Walks through frames that are inlined, and that a late subclass deoptimizes. */
public class StackWalks {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static void show(Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    /** The library's own lines and bcis are not the JDK's. */
    static void print(StackFrame frame) {
        System.out.print(frame.getClassName() + " " + frame.getMethodName() + frame.getDescriptor() + " " + frame.isNativeMethod());
        if (frame.getClassName().startsWith("java.")) System.out.println();
        else System.out.println(" " + frame.getDeclaringClass() + " " + frame.getByteCodeIndex() + " " + frame.getFileName()
                + " " + frame.getLineNumber() + " " + frame + " " + frame.toStackTraceElement());
    }

    static class Shape {
        int sides(int round) { return look(round); }
    }

    static class Square extends Shape {
        int sides(int round) { return 4; }
    }

    static class Loader {
        /** By name, so that no compiler loads it earlier. */
        static void load() {
            try {
                Class.forName("StackWalks$Square");
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static class Callee {
        static Class<?> caller() { return WALKER.getCallerClass(); }
    }

    public static class Made {
        static { WALKER.forEach(StackWalks::print); }

        public Made() { WALKER.forEach(StackWalks::print); }
    }

    /** It is too long to be inlined, so its rare branch leaves its callers compiled. */
    static int look(int round) {
        if (round == 299) return walkTwice();
        return switch (round) { case 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21 -> 1; default -> 0; };
    }

    static int walkTwice() {
        WALKER.forEach(StackWalks::print);
        Loader.load();
        WALKER.forEach(StackWalks::print);
        return 1;
    }

    static int small(Shape shape, int round) { return shape.sides(round) + 1; }
    static int hot(Shape shape, int round) { return small(shape, round) * 2; }

    public static void main(String[] arguments) throws Exception {
        Shape shape = new Shape();
        for (int round = 0; round < 300; round++) hot(shape, round);
        System.out.println(Callee.caller());
        show(Callee::caller);
        show(() -> WALKER.walk(frames -> frames.skip(1).findFirst()));
        show(() -> WALKER.walk(frames -> frames).count());
        show(() -> StackWalker.getInstance().getCallerClass());
        show(() -> StackWalker.getInstance().walk(Stream::findFirst).get().getDeclaringClass());
        show(() -> StackWalker.getInstance().walk(Stream::findFirst).get().getDescriptor());
        show(() -> StackWalker.getInstance(Set.of(), 0));
        show(() -> StackWalker.getInstance(EnumSet.of(Option.SHOW_HIDDEN_FRAMES), 4).walk(Stream::count));
        show(() -> StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES).walk(Stream::count));
        try {
            WALKER.getCallerClass();
        } catch (IllegalCallerException e) {
            System.out.println(e);
        }
        new Made();
        Made.class.getConstructor().newInstance();
        Thread thread = new Thread(() -> WALKER.forEach(StackWalks::print));
        thread.start();
        thread.join();
    }
}
