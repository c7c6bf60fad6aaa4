import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Collections that are changed when they must not be, and given what they must not hold. */
public class CollectionEdges {
    static int shown;

    static void show(Callable<Object> action) {
        System.out.print(++shown + " ");
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            // The wording of these two depends on the names in the library's own code.
            System.out.println(e instanceof NullPointerException || e instanceof ClassCastException ? e.getClass() : e);
        }
    }

    enum Color { RED, GREEN, BLUE }

    static <T> T after(T subject, Consumer<T> change) {
        change.accept(subject);
        return subject;
    }

    static List<Integer> list() { return new ArrayList<>(List.of(1, 2, 3, 4)); }

    static <M extends Map<Integer, Integer>> M filled(M map) {
        for (int key : list()) map.put(key, key * 10);
        return map;
    }

    static void removeEach(Collection<Integer> all) {
        for (int victim : list()) {
            all.clear();
            all.addAll(list());
            show(() -> after(all, it -> { for (Integer each : it) if (each == victim) it.remove(each); }));
            all.clear();
            all.addAll(list());
            show(() -> after(all, it -> it.forEach(each -> { if (Objects.equals(each, victim)) it.remove(each); })));
        }
    }

    static void disturb(Supplier<Map<Integer, Integer>> maker) {
        show(() -> after(filled(maker.get()), map -> map.computeIfAbsent(7, key -> map.computeIfAbsent(8, other -> 5))));
        show(() -> after(filled(maker.get()), map -> map.computeIfPresent(1, (key, old) -> map.remove(2))));
        show(() -> after(filled(maker.get()), map -> map.compute(1, (key, old) -> map.put(9, 9))));
        show(() -> after(filled(maker.get()), map -> map.compute(1, (key, old) -> map.put(2, 9))));
        show(() -> after(filled(maker.get()), map -> map.merge(1, 1, (old, given) -> map.remove(3))));
        show(() -> after(filled(maker.get()), map -> map.merge(7, null, Integer::sum)));
        show(() -> after(filled(maker.get()), map -> map.forEach((key, value) -> { if (key == 4) map.remove(1); })));
        show(() -> after(filled(maker.get()), map -> map.keySet().forEach(key -> { if (key == 4) map.remove(1); })));
        show(() -> after(filled(maker.get()), map -> map.values().forEach(value -> { if (value == 40) map.remove(1); })));
        show(() -> after(filled(maker.get()), map -> map.entrySet().forEach(entry -> { if (entry.getKey() == 4) map.remove(1); })));
        show(() -> maker.get().get(null));
    }

    static void changeNothing(List<Integer> list) {
        show(() -> list.remove((Object) 9));
        show(() -> list.addAll(List.of()));
        show(() -> list.contains(null));
        show(() -> list.get(7));
        show(() -> after(list, it -> it.sort(null)));
        show(() -> after(list, List::clear));
    }

    public static void main(String[] arguments) {
        show(() -> after(List.<Collection<Integer>>of(list(), new LinkedList<>(), new Vector<>(), new HashSet<>(), new TreeSet<>(), new PriorityQueue<>()), all -> all.forEach(CollectionEdges::removeEach)).size());
        show(() -> after(List.<Supplier<Map<Integer, Integer>>>of(HashMap::new, LinkedHashMap::new, TreeMap::new, ConcurrentHashMap::new), all -> all.forEach(CollectionEdges::disturb)).size());
        show(() -> after(List.<List<Integer>>of(List.of(), List.of(1), List.of(1, 2, 3), Collections.emptyList(), Collections.singletonList(1), Collections.nCopies(2, 1), Collections.unmodifiableList(list()), Arrays.asList(2, 1), new Vector<>(list())), all -> all.forEach(CollectionEdges::changeNothing)).size());
        show(() -> after(list(), all -> { List<Integer> part = all.subList(0, 2); all.add(5); part.size(); }));
        show(() -> after(list(), all -> all.subList(0, 3).subList(1, 3).clear()));
        show(() -> after(list(), all -> all.subList(1, 4).removeIf(each -> each % 2 == 0)));
        show(() -> after(list(), all -> { for (int each : all) all.sort(null); }));
        show(() -> after(list(), all -> { for (int each : Collections.unmodifiableList(all)) if (each == 1) all.add(0); }));
        show(() -> after(new TreeSet<>(list()), all -> { for (int each : all.headSet(4)) all.remove(each); }));
        show(() -> after(new TreeSet<>(list()), all -> all.descendingSet().removeIf(each -> each % 2 == 0)));
        show(() -> after(new ArrayDeque<>(list()), all -> { all.removeIf(each -> each < 3); Iterator<Integer> back = all.descendingIterator(); back.next(); back.remove(); all.add(back.next()); }));
        show(() -> after(EnumSet.allOf(Color.class), all -> { for (Color each : all) all.remove(each); }));
        show(() -> after(new EnumMap<>(Map.of(Color.RED, 1, Color.BLUE, 2)), all -> { for (Color each : all.keySet()) all.remove(each); }));
        show(() -> EnumSet.range(Color.BLUE, Color.RED));
        show(() -> filled(new TreeMap<>()).subMap(3, 1));
        show(() -> filled(new TreeMap<>()).headMap(3).headMap(4));
        show(() -> filled(new TreeMap<>()).headMap(3).tailMap(3));
        show(() -> filled(new TreeMap<>()).headMap(3).headMap(3));
        show(() -> filled(new TreeMap<>()).descendingMap().subMap(3, 1));
        show(() -> filled(new TreeMap<>()).headMap(3, true).floorKey(9));
        show(() -> after(new TreeSet<String>(String::compareToIgnoreCase), all -> { all.addAll(List.of("a", "b")); all.removeAll(List.of("A")); }));
        show(() -> Collections.unmodifiableMap(filled(new HashMap<>())).entrySet().iterator().next().setValue(0));
        show(() -> Collections.unmodifiableMap(filled(new HashMap<>())).remove(9));
        show(() -> Collections.unmodifiableMap(filled(new HashMap<>())).putIfAbsent(1, 1));
        show(() -> Collections.singletonMap(1, null) + " " + Collections.emptyMap().get(null) + Collections.singleton(null) + Collections.emptySet().remove(1));
        show(() -> Map.of(1, 2).get(null));
        show(() -> Map.of(1, 2).equals(Collections.singletonMap(1, 2)) + " " + Set.of(1).equals(new HashSet<>(List.of(1))) + " " + list().equals(List.of(1, 2, 3, 4)));
        show(() -> Map.entry(1, null));
        show(() -> Set.of(1).contains(null));
        show(() -> Set.copyOf(Arrays.asList(1, null)));
        show(() -> Collections.nCopies(-1, 0));
        show(() -> new PriorityQueue<>(0));
        show(() -> new PriorityQueue<>().add(new Object()));
        show(() -> new PriorityQueue<>((Collection<Integer>) new TreeSet<>(list()).descendingSet()).peek());
        show(() -> new Vector<>(list()).elementAt(4));
        show(() -> after((Map<?, ?>) filled(new LinkedHashMap<>(4, 1, true)).clone(), copy -> copy.get(1)));
    }
}
