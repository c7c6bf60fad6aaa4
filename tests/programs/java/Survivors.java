/** Objects keep their identity, hash, lock and cycles while collections move them. */
public class Survivors {
    static final class Ring {
        final long id;
        final int hash = hashCode();
        Ring next = this;
        Ring previous = this;

        Ring(long id) { this.id = id; }

        Ring insert(long id) {
            Ring fresh = new Ring(id);
            fresh.next = next;
            fresh.previous = this;
            return next = next.previous = fresh;
        }

        void dropNext() {
            next = next.next;
            next.previous = this;
        }
    }

    static long hold(int depth, Ring outer) {
        Ring own = new Ring(depth);
        synchronized (own) {
            if (depth == 0) System.gc();
            long below = depth == 0 ? 0 : hold(depth - 1, own);
            return below * 3 + own.id + outer.id + (Thread.holdsLock(own) && own.hash == own.hashCode() ? 1 : 0);
        }
    }

    public static void main(String[] args) {
        Ring ring = new Ring(-1);
        for (int i = 0; i < 600; i++) {
            ring = ring.insert((long) i << 30).next;
            if (i % 3 == 2) ring.dropNext();
            if (i % 200 == 199) System.out.println(hold(40, ring));
        }
        long sum = 0;
        int intact = 0;
        Ring at = ring;
        do {
            sum = sum * 31 + at.id;
            if (at.next.previous == at && at.hash == System.identityHashCode(at)) intact++;
            at = at.next;
        } while (at != ring);
        System.out.println(sum + " " + intact);
    }
}
