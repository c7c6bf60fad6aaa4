/* A nested function, called through a trampoline in the stack, that leaves by a non-local goto. */
__attribute__((noipa)) static void apply(void (*function)(int), int value) { function(value); }

int main(void) {
    __label__ done;
    volatile int total = 0;
    __attribute__((noipa)) void add(int value) {
        total += value;
        if (total > 2) goto done;
    }
    apply(add, 1);
    add(2);
    return 1;
done:
    return 0;
}
