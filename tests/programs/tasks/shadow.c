/* Tasks that keep their own record of their calls, through -finstrument-functions, and hand it to
   `probe` at each call. One of these macros says how they take turns:

   CONTEXT  by swapcontext
   JUMP     by a jump onto the other stack, every third time with a function run on top of it
   COPY     on one stack, which is copied away and back
   PREEMPT  in the timer's interrupt, on bare metal with ../bare/start.s */

#define QUIET __attribute__((no_instrument_function, noipa))
#define TRACED __attribute__((noipa))

enum { TASKS = 3, DEPTH = 64, STACK_WORDS = 4096, ROUNDS = 4 };

static struct task {
    void *sites[DEPTH];
    unsigned long depth;
    void *sp;
} tasks[TASKS];
static struct task *volatile current = tasks;
static unsigned long stacks[TASKS][STACK_WORDS] __attribute__((aligned(16)));
static volatile unsigned turns, rounds;

QUIET void probe(void **sites, unsigned long depth, long task) { __asm__ volatile(""); }

QUIET void __cyg_profile_func_enter(void *function, void *site) {
    current->sites[current->depth++] = site;
    probe(current->sites, current->depth, current - tasks);
    __asm__ volatile("");
}

QUIET void __cyg_profile_func_exit(void *function, void *site) { current->depth--; }

QUIET static struct task *next_turn(void) {
    struct task *left = current;
    current = &tasks[++turns % TASKS];
    return left;
}

static void work(void);

#if defined JUMP || defined PREEMPT
void hop(void **from, void *to, void (*on_top)(void));
__asm__(".text\n.type hop, #function\n"
        "hop: save %sp, -104, %sp\n ta 3\n std %fp, [%sp + 96]\n st %sp, [%i0]\n mov %i2, %g1\n"
#ifdef PREEMPT
        /* The interrupt handler counts on the window that it had, so CWP is part of a context. */
        " rd %psr, %g2\n st %g2, [%sp + 92]\n wr %g2, 0x20, %psr\n mov %i1, %g3\n ld [%g3 + 92], %g2\n"
        " wr %g0, %wim\n wr %g2, 0x20, %psr\n rd %asr17, %g5\n mov 1, %g4\n sll %g4, %g2, %g4\n"
        " srl %g4, %g5, %g5\n sll %g4, 1, %g4\n wr %g4, %g5, %wim\n"
        " mov %g3, %sp\n ldd [%sp + 96], %fp\n wr %g2, %psr\n nop; nop; nop\n"
#else
        " mov %i1, %sp\n ldd [%sp + 96], %fp\n"
#endif
        " tst %g1\n bne 1f\n nop\n ret\n restore\n"
        "1: restore\n jmp %g1\n nop\n.size hop, . - hop\n");

QUIET static void begin(void) {
#ifdef PREEMPT
    __asm__ volatile("rd %%psr, %%g1\n andn %%g1, 0xf00, %%g1\n wr %%g1, %%psr\n nop; nop; nop" : : : "g1");
#endif
    for (;;) work();
}

QUIET static void make_tasks(void) {
    for (int index = 1; index < TASKS; index++) {
        unsigned long *first = &stacks[index][STACK_WORDS - 24], *frame = first - 26;
        frame[23] = 0x1fa0, frame[24] = (unsigned long)first, frame[25] = (unsigned long)begin - 8;
        tasks[index].sp = frame;
    }
}
#endif

#ifdef JUMP
TRACED static void visit(void) { __asm__ volatile(""); }

TRACED static void yield(void) {
    struct task *left = next_turn();
    hop(&left->sp, current->sp, turns > TASKS && turns % 4 == 0 ? visit : 0);
    __asm__ volatile("");
}

#elif defined PREEMPT
#define DEVICE(offset) (*(volatile unsigned *)(0x80000000 + (offset)))

QUIET void on_interrupt(unsigned level) {
    struct task *left = next_turn();
    hop(&left->sp, current->sp, 0);
}

TRACED static void yield(void) { __asm__ volatile(""); }

#elif defined CONTEXT
#include <ucontext.h>
static ucontext_t contexts[TASKS];

QUIET static void begin(void) {
    for (;;) work();
}

QUIET static void make_tasks(void) {
    for (int index = 1; index < TASKS; index++) {
        getcontext(&contexts[index]);
        contexts[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = sizeof stacks[0]};
        makecontext(&contexts[index], begin, 0);
    }
}

TRACED static void yield(void) {
    struct task *left = next_turn();
    swapcontext(&contexts[left - tasks], &contexts[current - tasks]);
}

#elif defined COPY
static unsigned long *base;
static struct task *volatile leaving;

QUIET static void copy(unsigned long *to, unsigned long *from, long words) {
    while (words--) *(volatile unsigned long *)to++ = *from++;
}

QUIET static void put_away(unsigned long *sp) {
    __asm__ volatile("ta 3" : : : "memory");
    leaving->sp = sp;
    copy(stacks[leaving - tasks], sp, base - sp);
}

QUIET static void put_back(void) {
    __asm__ volatile("ta 3" : : : "memory");
    copy(current->sp, stacks[current - tasks], base - (unsigned long *)current->sp);
}

QUIET static void exchange(void) {
    unsigned long *sp;
    __asm__ volatile("mov %%sp, %0" : "=r"(sp));
    put_away(sp);
    if (!current->sp) return;
    __asm__ volatile("add %%sp, %0, %%sp\n add %%fp, %0, %%fp" : : "r"((char *)current->sp - (char *)sp) : "memory");
    put_back();
    __asm__ volatile("");
}

/* A task that has not run yet goes on from here, with the frames and the record of the last. */
TRACED static void yield(void) {
    leaving = next_turn();
    if (!current->sp) *current = *leaving, current->sp = 0;
    exchange();
    __asm__ volatile("");
}

QUIET static void make_tasks(void) {}
#endif

TRACED static unsigned left_way(unsigned depth);

TRACED static unsigned right_way(unsigned depth) {
    yield();
    return depth ? left_way(depth - 1) + 1 : 0;
}

/* Each task takes a path of its own, so two may stand at one sp with other callers. */
TRACED static unsigned left_way(unsigned depth) {
    if (!depth) return 0;
    unsigned below = (depth + (current - tasks)) % 3 ? left_way(depth - 1) + 2 : right_way(depth - 1);
    yield();
    return below;
}

TRACED static void work(void) { left_way(5 + 3 * (current - tasks) + rounds); }

QUIET int main(void) {
#ifdef COPY
    base = __builtin_frame_address(0);
#endif
    make_tasks();
#ifdef PREEMPT
    DEVICE(0x240) = 1 << 7, DEVICE(0x324) = 71, DEVICE(0x328) = 0xf;
#endif
    for (; rounds < ROUNDS; rounds++) work();
#ifdef PREEMPT
    DEVICE(0x328) = 0;
#endif
    return 0;
}
