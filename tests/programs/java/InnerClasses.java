import java.util.Iterator;

/** Inner, local and anonymous classes, private access among them, and what their mirrors say. */
public class InnerClasses implements Iterable<Long> {
    private long state = 1;

    private long advance() { return state = state * 6364136223846793005L + 1; }

    class Inner {
        private int uses;

        class Innermost { long read() { return advance() + uses++; } }
    }

    @Override public Iterator<Long> iterator() {
        Inner.Innermost source = new Inner().new Innermost();
        return new Iterator<>() {
            private int left = 400;

            @Override public boolean hasNext() { return left > 0; }

            @Override public Long next() {
                left--;
                return source.read();
            }
        };
    }

    public static void main(String[] args) {
        double scale = args.length + 0.5;
        class Local { long scaled(long value) { return (long) ((value >> 40) * scale); } }
        InnerClasses numbers = new InnerClasses();
        long sum = 0;
        for (long number : numbers) sum += new Local().scaled(number);
        System.out.println(sum + " " + numbers.state);
        Class<?>[] mirrors = {Inner.Innermost.class, Local.class, numbers.iterator().getClass(), Iterable.class, int.class, Local[][].class};
        for (Class<?> mirror : mirrors) {
            System.out.println(mirror + " '" + mirror.getSimpleName() + "' " + mirror.getSuperclass() + " " + mirror.isInstance(numbers)
                + " " + Object.class.isAssignableFrom(mirror));
        }
    }
}
