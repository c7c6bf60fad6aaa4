/* Three ucontext fibers. The first finishes, and the others wait at depths 2 and 4. */
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define KEEP __attribute__((noipa))
enum { FIBERS = 3, STACK = 32768 };

static ucontext_t home, fibers[FIBERS];
static char *stacks[FIBERS];
static volatile int count;
static long *volatile deepest[FIBERS];

KEEP void reached(void) { count++; }

KEEP void descend(int id, int depth) {
    if (depth > 1) {
        descend(id, depth - 1);
    } else {
        deepest[id] = __builtin_frame_address(0);
        swapcontext(&fibers[id], &home);
        reached();
    }
    count++;
}

KEEP void fiber(int id) {
    if (id > 0) descend(id, 2 * id);
    count++;
}

KEEP void start(int id) {
    getcontext(&fibers[id]);
    fibers[id].uc_stack.ss_sp = stacks[id];
    fibers[id].uc_stack.ss_size = STACK;
    fibers[id].uc_link = &home;
    makecontext(&fibers[id], (void (*)(void))fiber, 1, id);
    swapcontext(&home, &fibers[id]);
    count++;
}

KEEP void start_on_a_local(void) {
    char stack[STACK];
    stacks[1] = stack;
    start(1);
    reached();                        /* 6: a fiber waits in this frame */
    stacks[1] = NULL;
}

int main(void) {
    for (int id = 0; id < FIBERS; id++) {
        stacks[id] = mmap(NULL, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        start(id);
    }
    reached();                        /* 1: two fibers wait */
    deepest[2][15] = 0x10;
    reached();                        /* 2: a return address of the last is smashed */
    memset(stacks[2], 0, STACK);
    reached();                        /* 3: its stack holds other data */
    munmap(stacks[2], STACK);
    swapcontext(&home, &fibers[1]);   /* 4: in the second, and the last one's stack is gone */
    reached();                        /* 5: none is left */
    start_on_a_local();
    reached();                        /* 7: that frame is gone */
    return 0;
}
