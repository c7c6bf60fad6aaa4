/* Recurses under timer interrupts on a LEON3, with the trap handlers of start.s.
   Nothing that it prints depends on the number of windows or on when an interrupt comes.

   sparc64-linux-gnu-gcc -m32 -mcpu=leon3 -O1 -fno-pie -static -nostdlib -ffreestanding \
       -Wl,-N,-Ttext=0x40000000,--build-id=none start.s main.c -o bare */

#define DEVICE(offset) (*(volatile unsigned *)(0x80000000 + (offset)))
#define UART_DATA DEVICE(0x100)
#define UART_STATUS DEVICE(0x104)
#define INTERRUPT_MASK DEVICE(0x240)
#define TIMER_RELOAD DEVICE(0x324)
#define TIMER_CONTROL DEVICE(0x328)

#define NOINLINE __attribute__((noinline))

enum { TRANSMITTER_EMPTY = 4, TIMER_LEVEL = 7, TIMER_PERIODIC = 0xf, TICKS_WANTED = 5 };

static volatile unsigned ticks, wrong_ticks;

static void print(const char *text) {
    for (; *text; text++) {
        while (!(UART_STATUS & TRANSMITTER_EMPTY)) {}
        UART_DATA = *text;
    }
}

NOINLINE static void print_number(unsigned number) {
    if (number >= 10) print_number(number / 10);
    print((char[]){'0' + number % 10, 0});
}

static void report(const char *name, unsigned number) {
    print(name);
    print(" = ");
    print_number(number);
    print("\n");
}

NOINLINE unsigned fib(unsigned n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

NOINLINE unsigned sum_to(unsigned n) { return n ? n + sum_to(n - 1) : 0; }

/* Counts the frames by their saved %fp, which is right only if the flush worked. */
NOINLINE unsigned count_frames(void) {
    unsigned *sp, frames = 0;
    __asm__ volatile("ta 3\n\tmov %%sp, %0" : "=r"(sp) : : "memory");
    for (; sp; sp = (unsigned *)sp[14]) frames++;
    return frames;
}

NOINLINE unsigned frames_below(unsigned depth) {
    volatile unsigned frames = depth ? frames_below(depth - 1) : count_frames();
    return frames;
}

void on_interrupt(unsigned level) {
    volatile unsigned depth = 10;
    wrong_ticks += level != TIMER_LEVEL || sum_to(depth) != 55;
    if (++ticks >= TICKS_WANTED) TIMER_CONTROL = 0;
}

int main(void) {
    volatile unsigned n = 12;
    unsigned wrong_results = 0;

    report("sum_to(100)", sum_to(n + 88));
    report("frames", frames_below(40));

    INTERRUPT_MASK = 1 << TIMER_LEVEL;
    TIMER_RELOAD = 100;
    TIMER_CONTROL = TIMER_PERIODIC;
    while (ticks < TICKS_WANTED) wrong_results += fib(n) != 144;

    report("fib(12)", fib(n));
    report("wrong results", wrong_results);
    report("wrong interrupts", wrong_ticks);
    report("1000 / 7.0", (int)(1000 / (n - 5.0)));
    return 0;
}
