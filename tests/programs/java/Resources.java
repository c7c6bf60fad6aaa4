import java.io.IOException;
import java.util.Arrays;

/** Try-with-resources: the order of closing, null resources, and suppressed exceptions. */
public class Resources {
    static int order;

    record Resource(int id, boolean failing) implements AutoCloseable {
        @Override public void close() throws IOException {
            order = order * 5 + id;
            if (failing) throw new IOException("close " + id);
        }
    }

    static int use(int faults) throws IOException {
        try (Resource a = new Resource(1, (faults & 1) != 0); Resource b = new Resource(2, (faults & 2) != 0); Resource none = null) {
            if ((faults & 4) != 0) throw new IllegalStateException("body");
            return a.id() + b.id() + (none == null ? 0 : 1);
        }
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 408; i++) {
            try {
                sum += use(i < 400 ? 0 : i);
            } catch (IOException | RuntimeException e) {
                System.out.println(e + " " + Arrays.toString(e.getSuppressed()));
            }
        }
        System.out.println(sum + " " + order);
    }
}
