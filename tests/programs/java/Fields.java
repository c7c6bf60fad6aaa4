/** Instance and static fields of every type, inherited, hidden and volatile. */
public class Fields {
    static class Base implements Cloneable {
        static long made;
        byte b;
        long l;
        boolean z;
        Object link;
        int hidden = 1;

        Base() { made += describe(); }

        int describe() { return 0; }

        Base twin() throws CloneNotSupportedException { return (Base) clone(); }
    }

    static class Derived extends Base {
        char c = 'x';
        volatile double d;
        short s;
        float f;
        int hidden = 2;

        @Override int describe() { return c + 1; }
    }

    static byte b;
    static char c;
    static short s;
    static boolean z;
    static float f;
    static double d;
    static volatile long l;

    static long step(Derived o, int i) {
        b += o.b -= i;
        c += o.c -= i * 9;
        s += o.s += i * 333;
        z ^= o.z = i % 3 == 0;
        f += o.f = i / 4f;
        d -= o.d += f;
        l += o.l += (long) i << 31;
        return b + c + s + (z ? o.hidden : ((Base) o).hidden) + (long) d + l;
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Derived o = new Derived();
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            sum = sum * 5 + step(o, i);
            if (i % 50 == 0) {
                o.link = o;
                o = (Derived) o.twin();
            }
        }
        System.out.println(sum + " " + Derived.made + " " + (int) o.c + " " + o.f + " " + ((Base) o.link).l);
    }
}
