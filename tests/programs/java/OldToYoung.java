/** Young objects that only old ones hold: stored in fields, elements, statics, copies and clones. */
public class OldToYoung {
    static final class Cell {
        final int value;
        Cell next;

        Cell(int value, Cell next) {
            this.value = value;
            this.next = next;
        }
    }

    static Cell shared;

    static int total(Cell cell) { return cell == null ? 0 : cell.value + 3 * total(cell.next); }

    public static void main(String[] args) {
        Cell[] table = new Cell[700];
        Cell[] owners = new Cell[16];
        for (int i = 0; i < owners.length; i++) owners[i] = new Cell(i, null);
        System.gc();
        int sum = 0;
        for (int i = 0; i < 500; i++) {
            table[i * 67 % table.length] = new Cell(i, null);
            owners[i & 15].next = new Cell(-i, i % 5 == 0 ? shared : null);
            if (i % 9 == 0) shared = new Cell(i * 2, null);
            if (i % 25 == 0) System.arraycopy(new Cell[] {new Cell(1, null), new Cell(i, shared)}, 0, table, i + 63, 2);
            if (i == 250) table = table.clone();
            // 20 MB of garbage in all, which fills any nursery.
            sum = sum * 3 + total(owners[i + 7 & 15]) + new byte[40_000].length;
        }
        for (Cell cell : table) sum = sum * 3 + total(cell);
        System.out.println(sum + " " + total(shared));
    }
}
