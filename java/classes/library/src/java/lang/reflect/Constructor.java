package java.lang.reflect;

/** A class's constructor with no parameters, which is the only one that can be asked for. */
public final class Constructor<T> {
    private final Class<T> owner;

    public Constructor(Class<T> owner) { this.owner = owner; }

    public void setAccessible(boolean accessible) {}

    public T newInstance(Object... arguments) throws InstantiationException, InvocationTargetException {
        if (arguments != null && arguments.length > 0) throw new IllegalArgumentException("wrong number of arguments");
        try {
            return owner.newInstance();
        } catch (InstantiationException | LinkageError notOfTheConstructor) {
            throw notOfTheConstructor;
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }
}
