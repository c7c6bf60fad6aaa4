import java.util.*;
import java.util.stream.*;

/** Streams are lazy, and collect in the order that the JDK's do. */
public class LibraryStreams {
    static void show(Object... values) { System.out.println(Arrays.deepToString(values)); }

    public static void main(String[] args) {
        List<String> words = List.of("pear", "fig", "apple", "plum", "fig", "date");
        show(words.stream().peek(System.out::print).filter(word -> word.length() != 4).map(String::toUpperCase).limit(2).toList());
        show(words.stream().collect(Collectors.groupingBy(word -> word.charAt(0))), words.stream().distinct().sorted().skip(1).toArray(String[]::new));
        show(words.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting())));
        show(words.stream().collect(Collectors.partitioningBy(String::isEmpty, Collectors.mapping(String::length, Collectors.toSet()))));
        show(words.stream().collect(Collectors.toMap(word -> word, String::length, Integer::sum)), words.stream().max(Comparator.comparing(String::length)));
        show(words.stream().flatMap(word -> word.chars().mapToObj(Character::toString)).dropWhile(c -> !c.equals("l")).collect(Collectors.joining("-", "<", ">")));
        show(IntStream.rangeClosed(1, 9).map(i -> i * i).summaryStatistics(), IntStream.range(3, 3).max(), IntStream.of(4, 1).sorted().toArray());
        show(LongStream.iterate(1, i -> i * 3).takeWhile(i -> i < 1L << 40).sum(), DoubleStream.generate(() -> 0.1).limit(10).sum());
        show(Arrays.stream(new int[] {1, 2}).average(), Stream.iterate(1, i -> i + 1).anyMatch(i -> i > 5), Stream.concat(Stream.of(1), Stream.of(2, 3)).reduce(Integer::sum));
        show(IntStream.rangeClosed(Integer.MAX_VALUE - 1, Integer.MAX_VALUE).count(), "a\nb\r\n\nc\n".lines().toList(), "a\ud83d\ude00".codePoints().toArray());
        try {
            words.stream().collect(Collectors.toMap(word -> word, String::length));
        } catch (IllegalStateException e) {
            show(e);
        }
    }
}
