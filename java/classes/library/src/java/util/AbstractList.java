package java.util;

public abstract class AbstractList<E> extends AbstractCollection<E> implements List<E> {
    protected int modCount;

    protected AbstractList() {}

    public E set(int index, E element) { throw new UnsupportedOperationException(); }
    public void add(int index, E element) { throw new UnsupportedOperationException(); }
    public E remove(int index) { throw new UnsupportedOperationException(); }
    public Iterator<E> iterator() { return new Cursor(0); }
    public ListIterator<E> listIterator() { return new Cursor(0); }
    public ListIterator<E> listIterator(int index) { return new Cursor(position(index)); }

    int changes() { return modCount; }

    /** Lists differ in this once they have shrunk under an iterator. */
    boolean hasElementAt(int index) { return index != size(); }

    final int position(int index) {
        if (index < 0 || index > size()) throw outOfBounds(index);
        return index;
    }

    final RuntimeException outOfBounds(int index) { return new IndexOutOfBoundsException("Index: " + index + ", Size: " + size()); }

    public boolean add(E element) {
        add(size(), element);
        return true;
    }

    public boolean addAll(int index, Collection<? extends E> others) {
        int at = position(index);
        for (E other : new ArrayList<E>(others)) add(at++, other);
        return at != index;
    }

    public void clear() {
        for (int i = size() - 1; i >= 0; i--) remove(i);
    }

    public int indexOf(Object element) {
        for (int i = 0; i < size(); i++) {
            if (Objects.equals(element, get(i))) return i;
        }
        return -1;
    }

    public int lastIndexOf(Object element) {
        int i = size() - 1;
        while (i >= 0 && !Objects.equals(element, get(i))) i--;
        return i;
    }

    public List<E> subList(int start, int end) {
        if (start < 0) throw new IndexOutOfBoundsException("fromIndex = " + start);
        if (end > size()) throw new IndexOutOfBoundsException("toIndex = " + end);
        if (start > end) throw new IllegalArgumentException("fromIndex(" + start + ") > toIndex(" + end + ")");
        return new Slice<>(this, start, size() - end);
    }

    public boolean equals(Object other) { return other instanceof List<?> list && Arrays.equals(toArray(), list.toArray()); }
    public int hashCode() { return Arrays.hashCode(toArray()); }

    private static final class Slice<E> extends AbstractList<E> {
        private final AbstractList<E> whole;
        private final int before;
        private final int after;

        Slice(AbstractList<E> whole, int before, int after) {
            this.whole = whole;
            this.before = before;
            this.after = after;
            modCount = whole.changes();
        }

        public E get(int index) { return whole.get(before + Objects.checkIndex(index, size())); }
        public E set(int index, E element) { return whole.set(before + Objects.checkIndex(index, size()), element); }

        public int size() {
            Modifications.expect(whole, modCount);
            return whole.size() - before - after;
        }

        public void add(int index, E element) {
            whole.add(before + position(index), element);
            modCount = whole.changes();
        }

        public E remove(int index) {
            E old = whole.remove(before + Objects.checkIndex(index, size()));
            modCount = whole.changes();
            return old;
        }
    }

    private final class Cursor implements ListIterator<E> {
        private int next;
        private int last = -1;
        private int expected = changes();

        Cursor(int next) { this.next = next; }

        public boolean hasNext() { return hasElementAt(next); }
        public boolean hasPrevious() { return next != 0; }
        public int nextIndex() { return next; }
        public int previousIndex() { return next - 1; }
        public void set(E element) { AbstractList.this.set(current(), element); }

        public E next() {
            if (expected != changes()) throw new ConcurrentModificationException();
            if (next >= size()) throw new NoSuchElementException();
            return get(last = next++);
        }

        public E previous() {
            if (expected != changes()) throw new ConcurrentModificationException();
            if (next == 0) throw new NoSuchElementException();
            return get(last = --next);
        }

        private int current() {
            if (last < 0) throw new IllegalStateException();
            if (expected != changes()) throw new ConcurrentModificationException();
            return last;
        }

        public void remove() {
            AbstractList.this.remove(current());
            resumeAt(last);
        }

        public void add(E element) {
            AbstractList.this.add(next, element);
            resumeAt(next + 1);
        }

        private void resumeAt(int index) {
            next = index;
            last = -1;
            expected = changes();
        }
    }
}
