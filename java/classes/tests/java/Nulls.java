/** Each method whose name begins with "use" fails on a null. */
public class Nulls {
    static Nulls none;
    static int[] numbers = {0, 1};
    static Nulls[] row = new Nulls[400];
    static Nulls[][][][][][] deep = new Nulls[1][1][1][1][1][1];
    Nulls next;
    long wide;
    int count;

    static Nulls find(String name, Object[] all, StringBuilder text, long[][] more) { return null; }
    static int zero() { return 0; }
    static Object anything() { return null; }
    private void take(long a, double b, java.util.List<String> c) {}

    static Nulls chain(int links) {
        Nulls first = new Nulls();
        first.next = links == 0 ? null : chain(links - 1);
        return first;
    }

    void useLocal() { String text = null; text.length(); }
    void useParameter(long skipped, String text) { text.length(); }
    static void useStaticParameter(String text) { text.length(); }
    void useStoredParameter(String text) { text = null; text.length(); }
    void useField() { next.hashCode(); }
    void useStatic() { none.wide = 1; }
    void useRead() { count = none.count; }
    void useIncrement() { next.count++; }
    void useChain() { Nulls a = chain(1); count = a.next.next.count; }
    void useLongChain() { Nulls a = chain(5); count = a.next.next.next.next.next.next.count; }
    void useResult() { find("", null, null, null).take(1, 2, null); }
    void useResultField() { chain(0).next.toString(); }
    void useCast() { ((CharSequence) anything()).charAt(1); }
    void useNull() { ((Nulls) null).count = 1; }
    void useEither() { (count == 0 ? next : none).hashCode(); }
    void useAcrossBranch() { next.take(count == 0 ? 1 : 2, 0, null); }
    void useAssigned() { Nulls a; (a = none).hashCode(); }
    void useNew() { new Nulls().next.hashCode(); }
    void useElement() { row[3].hashCode(); }
    void useFarElement() { row[300].hashCode(); }
    void useIndexed() { int i = 1; row[numbers[i]].hashCode(); }
    void useComputed() { row[count + 1].hashCode(); }
    void useCalledIndex() { row[zero()].hashCode(); }
    void useFieldIndex() { row[count].hashCode(); }
    void useDeep() { deep[0][0][0][0][0][0].hashCode(); }
    void useFresh() { (new String[1])[0].length(); }
    void useLength(int[] a) { count = a.length; }
    void useBooleans(boolean[] a) { a[0] = true; }
    void useChars(char[] a) { count = a[0]; }
    void useDoubles(double[] a) { a[0] = 1; }
    void useObjects(Object[] a) { Object b = a[0]; }
    void useClone(String[] a) { a.clone(); }
    void useThrow(Error error) { throw error; }
    void useUnboxing(Integer boxed) { count = boxed; }
    void useInLoop(String text) { for (int i = 0; i < 2; i++) if (i == 1) text.length(); }
    void useInHandler() { try { throw new Error(); } catch (Error e) { next.hashCode(); } }
    void useBuilder(Object o) { String s = null; s.contentEquals(new StringBuffer()); }
    void useLaterStore(String text) { text.length(); text = ""; }
    void useSwitch() { String s = null; switch (count) { case 0: s.length(); default: } }
    void useNegative() { Nulls[][] rows = null; rows[-200] = null; }
    void useLock() { synchronized (none) {} }

    public static void main(String[] args) throws Exception {
        for (java.lang.reflect.Method method : Nulls.class.getDeclaredMethods()) {
            if (!method.getName().startsWith("use")) continue;
            Object[] arguments = new Object[method.getParameterCount()];
            if (arguments.length == 2) arguments[0] = 0L;
            try {
                method.invoke(new Nulls(), arguments);
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println(method.getName() + " " + e.getCause().getMessage());
            }
        }
    }
}
