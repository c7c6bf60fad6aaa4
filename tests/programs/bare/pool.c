/* Two tasks with a hand-written switch. The upper one recurses DEPTH times.
   STACKS says where their stacks come from, and so what shows their bounds. */
enum { SIZE = 4096, FRAME = 96 };
enum { ROWS, MEMBERS, ALLOCATED, PAINTED, SIDE_BY_SIDE, TWO_ROWS, REUSED };
#define NOINLINE __attribute__((noipa))

static char rows[4][SIZE] __attribute__((aligned(8)));
static struct { int id; char stack[SIZE] __attribute__((aligned(8))); } tasks[2];
static char arena[8 * SIZE] __attribute__((aligned(8)));
static char *saved[3];
static volatile int turns;

/* Keeps the running task's sp in *from, and goes on with the task whose sp is `to`. */
void change(char **from, char *to);
__asm__(".text\n .type change, #function\n"
        "change: save %sp, -96, %sp\n ta 3\n"
        " st %fp, [%sp + 56]\n st %i7, [%sp + 60]\n st %sp, [%i0]\n"
        " ld [%i1 + 56], %fp\n ld [%i1 + 60], %i7\n mov %i1, %sp\n"
        " ret\n restore\n .size change, . - change");

NOINLINE static char *prepare(char *top, void (*entry)(void)) {
    unsigned *first = (unsigned *)(top - FRAME), *frame = (unsigned *)(top - 2 * FRAME);
    first[14] = first[15] = 0;
    frame[14] = (unsigned)first, frame[15] = (unsigned)entry - 8;
    return (char *)frame;
}

NOINLINE static char *allocate(unsigned size) {
    static unsigned used = 8;
    used += size;
    return arena + used - size;
}

NOINLINE static void paint(char *start, char *end, unsigned colour) {
    for (volatile unsigned *at = (unsigned *)start; at < (unsigned *)end; at++) *at = colour;
}

NOINLINE int down(int n) {
    volatile int mine = n;
    return n ? down(n - 1) + mine : 0;
}

static void lower(void) {
    for (;;) turns++, change(&saved[1], saved[0]);
}

static void upper(void) {
    down(DEPTH);
    change(&saved[2], saved[0]);
}

void on_interrupt(int level) {}

int main(void) {
    char *low = arena + SIZE, *high = arena + 2 * SIZE;
    switch (STACKS) {
    case ROWS: low = rows[2], high = rows[3]; break;
    case MEMBERS: low = tasks[0].stack + SIZE, high = tasks[1].stack + SIZE; break;
    case ALLOCATED: low = allocate(SIZE) + SIZE, high = allocate(SIZE) + SIZE; break;
    case PAINTED: paint(low, high, 0xa5a5a5a5); break;
    case TWO_ROWS: low = rows[1], high = rows[3]; break;
    case REUSED: low = arena + 2 * SIZE, high = arena + 3 * SIZE; break;
    }
    saved[1] = prepare(low, lower);
    change(&saved[0], saved[1]);
    saved[2] = prepare(high, upper);
    change(&saved[0], saved[2]);
    if (STACKS == SIDE_BY_SIDE) change(&saved[0], saved[1]);
    return 0;
}
