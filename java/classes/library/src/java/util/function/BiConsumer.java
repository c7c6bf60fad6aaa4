package java.util.function;

public interface BiConsumer<T, U> {
    void accept(T a, U b);

    default BiConsumer<T, U> andThen(BiConsumer<? super T, ? super U> after) {
        var self = this;
        return new BiConsumer<>() {
            public void accept(T a, U b) {
                self.accept(a, b);
                after.accept(a, b);
            }
        };
    }
}
