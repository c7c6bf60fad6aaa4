package java.util.function;

public interface Consumer<T> {
    void accept(T value);

    default Consumer<T> andThen(Consumer<? super T> after) {
        var self = this;
        return new Consumer<>() {
            public void accept(T value) {
                self.accept(value);
                after.accept(value);
            }
        };
    }
}
