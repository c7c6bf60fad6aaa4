package java.lang;

public class Runtime {
    private static final Runtime INSTANCE = new Runtime();

    private Runtime() {}

    public static Runtime getRuntime() { return INSTANCE; }
    public int availableProcessors() { return 1; }
    public long maxMemory() { return System.heapBytes(1); }
    public long totalMemory() { return maxMemory(); }
    public long freeMemory() { return maxMemory() - System.heapBytes(0); }
    public void gc() { System.gc(); }
    public void exit(int status) { System.halt(status); }
    public void halt(int status) { System.halt(status); }
}
