package java.lang.reflect;

public final class Array {
    private Array() {}

    public static Object newInstance(Class<?> component, int length) { return component.newArray(length); }
}
