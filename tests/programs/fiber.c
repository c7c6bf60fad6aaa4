/* A context in the middle of a block recurses as often as the argument says. */
#include <stdlib.h>
#include <ucontext.h>

static ucontext_t home, fiber;
static int depth;

__attribute__((noipa)) int down(int n) {
    volatile int mine = n;
    return n ? down(n - 1) + mine : 0;
}

static void body(void) { down(depth); }

int main(int count, char **arguments) {
    depth = atoi(arguments[1]);
    getcontext(&fiber);
    fiber.uc_stack.ss_sp = (char *)malloc(65536) + 32768;
    fiber.uc_stack.ss_size = 4096;
    fiber.uc_link = &home;
    makecontext(&fiber, body, 0);
    return swapcontext(&home, &fiber);
}
