package java.util.concurrent;

public class ConcurrentLinkedQueue<E> extends LockedQueue<E> {
    public ConcurrentLinkedQueue() { super(Integer.MAX_VALUE); }
}
