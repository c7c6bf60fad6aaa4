import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/** Lists, queues, sorting and Optional. */
public class LibraryLists {
    static void fail(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    static void exercise(List<Integer> list) {
        for (int i = 0; i < 14; i++) list.add(i * 5 % 14);
        list.add(2, 99);
        list.remove(0);
        list.remove(Integer.valueOf(10));
        list.removeIf(n -> n % 4 == 3);
        list.subList(1, 3).clear();
        System.out.println(list + " " + list.indexOf(2) + " " + list.hashCode() + " " + list.equals(List.copyOf(list)));
        Collections.sort(list);
        Collections.reverse(list);
        System.out.println(list + " " + Collections.max(list));
        fail(() -> list.get(40));
        fail(() -> { for (int n : list) list.add(n); });
    }

    public static void main(String[] args) {
        exercise(new ArrayList<>());
        exercise(new LinkedList<>());
        Deque<Integer> deque = new ArrayDeque<>();
        Queue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
        for (int i = 0; i < 20; i++) {
            if (i % 3 == 0) deque.push(i);
            else deque.offer(i);
            if (i % 2 == 0) queue.add(i * 7 % 20);
        }
        System.out.println(deque.pollLast() + " " + deque.pop() + " " + deque + " " + queue.poll() + " " + queue.poll() + " " + queue.peek());
        String[] words = {"pear", "fig", "apple", "kiwi", "date"};
        Arrays.sort(words, Comparator.comparingInt(String::length).reversed());
        double[] reals = {2, -0.0, Double.NaN, 0.0, -3};
        Arrays.sort(reals);
        System.out.println(Arrays.asList(words) + Arrays.toString(reals) + Arrays.binarySearch(new int[] {1, 3, 5}, 4));
        System.out.println(Optional.of("x").map(String::length) + " " + Optional.empty().orElse("none"));
        fail(() -> List.of(1).add(2));
        fail(() -> new ArrayDeque<>().pop());
        fail(() -> Optional.empty().get());
    }
}
