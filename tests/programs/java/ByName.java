/** A subclass that is loaded by its name, so that no bytecode gives it away beforehand. */
public class ByName {
    static class Base {
        int value() { return 1; }
    }

    static class Late extends Base {
        static { System.out.println("initialized"); }

        int value() { return 2; }
    }

    static class Failing {
        Failing() { throw new IllegalStateException("unmade"); }
    }

    static Object make(String name) throws ReflectiveOperationException { return Class.forName(name).getDeclaredConstructor().newInstance(); }

    public static void main(String[] args) throws Exception {
        Base base = new Base();
        int sum = 0;
        for (int i = 0; i < 600; i++) {
            if (i == 500) base = (Base) make("ByName$Late");
            sum += base.value();
        }
        System.out.println(sum);
        for (String name : new String[] {"ByName$Failing", "Absent", "../ByName"}) {
            try {
                make(name);
            } catch (ReflectiveOperationException e) {
                System.out.println(e.getClass().getName() + " " + e.getCause());
            }
        }
    }
}
