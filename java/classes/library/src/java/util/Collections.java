package java.util;

public class Collections {
    private Collections() {}

    public static <T> List<T> emptyList() { return nCopies(0, null); }
    public static <T> Set<T> emptySet() { return setOf(emptyList()); }
    public static <K, V> Map<K, V> emptyMap() { return mapOf(emptySet()); }
    public static <T> List<T> singletonList(T element) { return nCopies(1, element); }
    public static <T> Set<T> singleton(T element) { return setOf(singletonList(element)); }
    public static <T extends Comparable<? super T>> void sort(List<T> list) { list.sort(null); }
    public static <T> void sort(List<T> list, Comparator<? super T> order) { list.sort(order); }
    public static <T> Comparator<T> reverseOrder() { return reverseOrder(null); }
    public static <T extends Object & Comparable<? super T>> T min(Collection<? extends T> all) { return min(all, null); }
    public static <T extends Object & Comparable<? super T>> T max(Collection<? extends T> all) { return max(all, null); }
    public static <T> T max(Collection<? extends T> all, Comparator<? super T> order) { return min(all, reverseOrder(order)); }
    public static <T> int binarySearch(List<? extends Comparable<? super T>> list, T key) { return Arrays.binarySearch(list.toArray(), key); }
    public static void shuffle(List<?> list) { shuffle(list, new Random()); }
    public static <T> void swap(List<T> list, int a, int b) { list.set(a, list.set(b, list.get(a))); }

    public static <T> T min(Collection<? extends T> all, Comparator<? super T> order) {
        Iterator<? extends T> each = all.iterator();
        T least = each.next();
        while (each.hasNext()) {
            T next = each.next();
            if (Sorting.compare(order, next, least) < 0) least = next;
        }
        return least;
    }

    public static <T> Comparator<T> reverseOrder(Comparator<T> order) {
        return new Comparator<>() {
            public int compare(T a, T b) { return Sorting.compare(order, b, a); }
        };
    }

    public static void reverse(List<?> list) {
        for (int low = 0, high = list.size() - 1; low < high; low++, high--) swap(list, low, high);
    }

    public static void shuffle(List<?> list, Random random) {
        for (int last = list.size() - 1; last > 0; last--) swap(list, last, random.nextInt(last + 1));
    }

    public static int frequency(Collection<?> all, Object wanted) {
        int count = 0;
        for (Object element : all) {
            if (Objects.equals(wanted, element)) count++;
        }
        return count;
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <T> boolean addAll(Collection<? super T> target, T... elements) { return target.addAll(Arrays.asList(elements)); }

    public static <T> List<T> nCopies(int count, T element) {
        if (count < 0) throw new IllegalArgumentException("List length = " + count);
        return new Copies<>(count, element);
    }

    public static <T> List<T> unmodifiableList(List<? extends T> list) { return new Unmodifiable.OfList<>(list, false); }
    public static <T> Set<T> unmodifiableSet(Set<? extends T> set) { return new Unmodifiable.OfSet<>(set, false); }
    public static <K, V> Map<K, V> unmodifiableMap(Map<K, V> map) { return new Unmodifiable.OfMap<>(map, false); }
    public static <T> Iterator<T> emptyIterator() { return List.<T>of().iterator(); }
    public static <K, V> Map<K, V> singletonMap(K key, V value) { return mapOf(singleton(new AbstractMap.SimpleImmutableEntry<>(key, value))); }
    public static <T> Collection<T> unmodifiableCollection(Collection<? extends T> all) { return new Unmodifiable<>(all, false); }
    public static <E> Set<E> newSetFromMap(Map<E, Boolean> map) { return new KeySet<>(map, true); }
    public static <T> List<T> synchronizedList(List<T> list) { return new LockedList<>(list); }
    public static <K, V> Map<K, V> synchronizedMap(Map<K, V> map) { return new LockedMap<>(map); }
    public static <T> void fill(List<? super T> list, T value) { list.replaceAll(old -> value); }
    public static boolean disjoint(Collection<?> a, Collection<?> b) { return a.stream().noneMatch(b::contains); }

    @SuppressWarnings("unchecked")
    public static <T> int binarySearch(List<? extends T> list, T key, Comparator<? super T> order) { return Arrays.binarySearch((T[]) list.toArray(), key, order); }

    public static void rotate(List<?> list, int distance) {
        if (list.isEmpty()) return;
        int cut = Math.floorMod(distance, list.size());
        reverse(list);
        reverse(list.subList(0, cut));
        reverse(list.subList(cut, list.size()));
    }

    public static <T> Set<T> synchronizedSet(Set<T> set) {
        return new AbstractSet<>() {
            public synchronized int size() { return set.size(); }
            public synchronized boolean contains(Object element) { return set.contains(element); }
            public synchronized boolean add(T element) { return set.add(element); }
            public synchronized boolean remove(Object element) { return set.remove(element); }
            public Iterator<T> iterator() { return set.iterator(); }
        };
    }

    // Unlike the unmodifiable views, the rest allow a change that changes nothing.

    private static <T> Set<T> setOf(List<T> elements) {
        return new AbstractSet<>() {
            public int size() { return elements.size(); }
            public Iterator<T> iterator() { return elements.iterator(); }
        };
    }

    private static <K, V> Map<K, V> mapOf(Set<Map.Entry<K, V>> entries) {
        return new AbstractMap<>() {
            public Set<Entry<K, V>> entrySet() { return entries; }
        };
    }

    private static final class Copies<T> extends AbstractList<T> implements RandomAccess {
        private final int count;
        private final T element;

        Copies(int count, T element) {
            this.count = count;
            this.element = element;
        }

        public int size() { return count; }

        public T get(int index) {
            if (index < 0 || index >= count) throw count == 0 ? new IndexOutOfBoundsException("Index: " + index) : outOfBounds(index);
            return element;
        }

        public void sort(Comparator<? super T> order) {
            if (count > 1) super.sort(order);
        }
    }
}
