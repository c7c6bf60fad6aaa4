package java.lang;

/** Only a name: no thread belongs to one. */
public class ThreadGroup {
    private final String name;

    public ThreadGroup(String name) { this.name = name; }

    public final String getName() { return name; }
}
