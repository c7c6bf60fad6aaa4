import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** Each case is one that the library cannot do as the JDK does. */
public class Refused {
    public static void main(String[] arguments) {
        Deque<Integer> deque = new ArrayDeque<>(List.of(1, 2, 3));
        Iterator<Integer> heap = new PriorityQueue<>(deque).iterator();
        Map<Integer, Integer> map = new ConcurrentHashMap<>();
        heap.next();
        try {
            switch (arguments[0]) {
                case "date" -> String.format("%tY", 0L);
                case "precision" -> String.format("%.2d", 1);
                case "hex" -> Double.parseDouble("0x1.8p1");
                case "regex" -> "a".matches("a++");
                case "deque" -> deque.forEach(deque::add);
                case "heap" -> heap.remove();
                default -> map.computeIfAbsent(1, key -> map.computeIfAbsent(17, other -> 5));
            }
        } catch (Throwable caught) {
            System.out.println(caught);
        }
    }
}
