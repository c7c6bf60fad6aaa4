package java.lang.invoke;

/** javac must see this to compile a lambda. The package is left out of the jar. */
public final class LambdaMetafactory {
    public static native CallSite metafactory(
            MethodHandles.Lookup caller, String name, MethodType site, MethodType erased, MethodHandle target, MethodType type);
}
