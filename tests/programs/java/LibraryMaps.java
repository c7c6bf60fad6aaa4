import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Hash, linked and sorted maps and sets, and the order in which they are walked. */
public class LibraryMaps {
    public static void main(String[] args) {
        Map<String, Integer> counts = new HashMap<>();
        for (String word : "it was the best of times it was the worst of all".split(" ")) counts.merge(word, 1, Integer::sum);
        counts.put(null, 0);
        System.out.println(counts + " " + counts.getOrDefault("age", -1) + " " + counts.remove(null) + " " + counts.hashCode());

        Set<Integer> squares = new HashSet<>();
        for (int i = -5; i < 30; i++) squares.add(i * i * 37);
        squares.removeIf(n -> n % 3 == 0);
        System.out.println(squares + " " + squares.contains(37));

        Map<Integer, List<String>> byLength = new TreeMap<>();
        counts.forEach((word, count) -> byLength.computeIfAbsent(word.length(), length -> new ArrayList<>()).add(word));
        TreeMap<String, Integer> sorted = new TreeMap<>(counts);
        System.out.println(byLength + " " + sorted.firstKey() + " " + sorted.floorKey("p") + " " + sorted.higherEntry("the") + " " + sorted.headMap("of"));
        System.out.println(new TreeSet<>(counts.values()).descendingSet() + " " + sorted.equals(counts));

        Map<Integer, Integer> recent = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<Integer, Integer> eldest) { return size() > 3; }
        };
        for (int key : new int[] {1, 2, 3, 1, 4, 3, 5}) recent.put(key, recent.getOrDefault(key, 0) + 1);
        System.out.println(recent + " " + recent.keySet() + " " + Map.of("k", 1));
    }
}
