/* What a right kernel does to its own stack: it paints it, finds how much has been used, and copies
   a trap's frame. Level 9 counts, level 12 complains, and any other halts. */
#define NOINLINE __attribute__((noipa))
#define UART (*(volatile unsigned *)0x80000100)
#define UNMASKED (*(volatile unsigned *)0x80000240)
enum { PAINT = 0x5a5a5a5a };

static volatile unsigned ticks;
unsigned trap_frame[32];

NOINLINE static void paint_down(unsigned *from, unsigned *to) {
    while (from > to) *(volatile unsigned *)--from = PAINT;
}

NOINLINE static unsigned unused(volatile unsigned *bottom) {
    unsigned words = 0;
    while (bottom[words] == PAINT) words++;
    return words;
}

NOINLINE int down(int n) {
    volatile int mine = n;
    return n ? down(n - 1) + mine : 0;
}

NOINLINE void on_interrupt(int level) {
    volatile unsigned *frame = __builtin_frame_address(0);
    for (int i = 0; i < 32; i++) trap_frame[i] = frame[i];
    if (level == 9) ticks++;
    else if (level == 12) UART = '?';
    else __asm__ volatile("ta 0");
}

/* A frame-pointer walk, which is right wherever a function has its own window. */
int walk(void **pcs, int max) {
    int count = 0;
#ifdef STRAY
    __asm__ volatile("ld [%sp + 1], %g0");
#endif
#ifndef NO_FLUSH
    __asm__ volatile("ta 3" ::: "memory");
#endif
    for (unsigned *frame = __builtin_frame_address(0); frame[14] && count < max;) {
        pcs[count++] = (void *)frame[15];
        frame = (unsigned *)frame[14];
    }
    return count;
}

NOINLINE void report(void) {
    UART = 'a', UART = '\n';
#ifdef SHOW_TICKS
    UART = '0' + ticks, UART = '\n';
#endif
}

int main(void) {
    unsigned *sp;
    __asm__("mov %%sp, %0" : "=r"(sp));
    UNMASKED = 1 << 13 | 1 << 12 | 1 << 9;
    down(3);
    paint_down(sp, sp - 1024);
    down(12);
    int has_room = unused(sp - 1024) > 0;
    if (has_room) report();
    return !has_room;
}
