package java.lang.invoke;

public final class MethodHandles {
    public static final class Lookup {}
}
