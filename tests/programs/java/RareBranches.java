/** Branches first taken three inlined calls down, with operands, locks and unfinished objects pending in each caller. */
public class RareBranches {
    record Triple(long a, double b, Object c) {}

    static final Object first = new Object();
    long balance;

    static int third(int i, long l, double d) {
        if (i == 300) return (int) (l >>> 32);
        if (i == 550) return (int) d + (Thread.holdsLock(first) ? 1000 : 0);
        return i;
    }

    synchronized double second(int i, float f, long l) {
        balance += l;
        double d = f * 3.0;
        return d + l * (f - third(i, l, d)) + (i == 800 ? balance : 0);
    }

    Triple top(int i) {
        long l = i * 0x100000003L;
        synchronized (first) {
            synchronized (first) {
                return new Triple(l - 1, 0.25 + second(i, i / 8f, l), i == 810 ? first : this);
            }
        }
    }

    public static void main(String[] args) {
        RareBranches self = new RareBranches();
        long sum = 0;
        for (int i = 0; i < 820; i++) {
            Triple triple = self.top(i);
            sum = sum * 3 + triple.a() + (long) triple.b() + (triple.c() == self ? 1 : 2);
            if (i % 250 == 50) System.out.println(i + ": " + sum);
        }
        System.out.println(sum + " " + self.balance + " " + Thread.holdsLock(first) + " " + Thread.holdsLock(self));
    }
}
