package java.util.function;

public interface IntConsumer {
    void accept(int value);

    default IntConsumer andThen(IntConsumer after) {
        var self = this;
        return new IntConsumer() {
            public void accept(int value) {
                self.accept(value);
                after.accept(value);
            }
        };
    }
}
