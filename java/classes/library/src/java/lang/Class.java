package java.lang;

import java.io.Serializable;
import java.lang.reflect.Constructor;

/** The mirror of a class, which only the runtime makes. */
public final class Class<T> implements Serializable {
    private int id;
    private String name;

    private Class() {}

    private native String name();
    private native boolean isAbstract();
    private native boolean hasConstructor();
    private native void initialize();
    private native T allocate();
    private native void construct(T object);
    private static native Class<?> find(String name);
    public native boolean isInstance(Object object);
    public native boolean isAssignableFrom(Class<?> other);
    public native boolean isInterface();
    public native boolean isPrimitive();
    public native Class<? super T> getSuperclass();
    public native Class<?> getComponentType();
    native Object[] enumValues();
    static native <T> Class<T> primitive(String name);

    /** An array of this class's instances. Public for the sake of {@code java.util}. */
    public native Object newArray(int length);

    public String getName() { return name != null ? name : (name = name()); }
    public boolean isAnonymousClass() { return getSimpleName().isEmpty(); }
    public String getPackageName() { return getName().substring(0, Math.max(getName().lastIndexOf('.'), 0)); }
    public Class<?> componentType() { return getComponentType(); }
    public boolean isArray() { return getComponentType() != null; }
    public boolean isEnum() { return (Object) getSuperclass() == Enum.class; }
    public boolean isRecord() { return (Object) getSuperclass() == Record.class; }
    public boolean desiredAssertionStatus() { return false; }
    public String getTypeName() { return isArray() ? getComponentType().getTypeName() + "[]" : getName(); }
    public String toString() { return (isInterface() ? "interface " : isPrimitive() ? "" : "class ") + getName(); }

    /** Follows javac's naming of nested classes: the outer name, a dollar, a local class's number, the name. */
    public String getSimpleName() {
        if (isArray()) return getComponentType().getSimpleName() + "[]";
        String name = getName();
        int start = name.length();
        while (start > 0 && name.value[start - 1] != '.' && name.value[start - 1] != '$') start--;
        while (start < name.length() && Character.isDigit(name.value[start])) start++;
        return name.substring(start);
    }

    public String getCanonicalName() { return getSimpleName().isEmpty() ? null : getTypeName().replace('$', '.'); }

    @SuppressWarnings("unchecked")
    public T[] getEnumConstants() {
        Object[] values = isEnum() ? enumValues() : null;
        return values == null ? null : (T[]) values.clone();
    }

    @SuppressWarnings("unchecked")
    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().getName() + " to " + getName());
    }

    @SuppressWarnings("unchecked")
    public <U> Class<? extends U> asSubclass(Class<U> above) {
        if (!above.isAssignableFrom(this)) throw new ClassCastException(toString());
        return (Class<? extends U>) this;
    }

    public static Class<?> forName(String name) throws ClassNotFoundException {
        Class<?> found = name.contains("/") ? null : find(name);
        if (found == null) throw new ClassNotFoundException(name);
        found.initialize();
        return found;
    }

    public T newInstance() throws InstantiationException {
        if (isAbstract() || !hasConstructor()) throw new InstantiationException(getName());
        initialize();
        T object = allocate();
        construct(object);
        return object;
    }

    public Constructor<T> getConstructor(Class<?>... parameters) throws NoSuchMethodException { return getDeclaredConstructor(parameters); }

    public Constructor<T> getDeclaredConstructor(Class<?>... parameters) throws NoSuchMethodException {
        if (parameters != null && parameters.length > 0) throw System.lacks("reflection on a constructor with parameters");
        if (!hasConstructor()) throw new NoSuchMethodException(getName() + ".<init>()");
        return new Constructor<>(this);
    }
}
