package java.util;

import java.util.function.Consumer;

/** The keys of a map, which is all that a hash set or a tree set is. */
class KeySet<E> extends AbstractSet<E> {
    final Map<E, Object> map;
    final boolean growing;

    @SuppressWarnings("unchecked")
    KeySet(Map<E, ?> map, boolean growing) {
        this.map = (Map<E, Object>) map;
        this.growing = growing;
    }

    public int size() { return map.size(); }
    public boolean contains(Object key) { return map.containsKey(key); }
    public boolean add(E key) { return growing ? map.put(key, "") == null : super.add(key); }
    public void clear() { map.clear(); }
    public Iterator<E> iterator() { return new AbstractMap.Half<>(map, true); }

    public boolean remove(Object key) {
        int before = size();
        map.remove(key);
        return size() != before;
    }

    public void forEach(Consumer<? super E> action) { Modifications.forEach(growing ? this : map, this, action); }
}
