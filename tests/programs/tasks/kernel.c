/* A cooperative kernel for ../bare/start.s. Its structures have the member names of RTEMS with
   -DRTEMS, and else those of Zephyr, which keeps a list of threads with -DMONITOR. */
#include <stddef.h>

#define KEEP __attribute__((noipa))
typedef unsigned int word;
enum { TASKS = 4, STACK = 4096 };

struct context {
    unsigned long long l0_and_l1;
    word l2, l3, l4, l5, l6, l7, i0, i1, i2, i3, i4, i5;
#ifdef RTEMS
    word i6_fp, i7, o6_sp, o7;
#define SP o6_sp
#else
    word i6, i7, o6, o7;
#define SP o6
#endif
};

#ifdef RTEMS
struct task {
    struct { word id; union { const char *name_p; word name_u32; } name; } Object;
    struct { struct { word size; void *area; } Initial_stack; } Start;
    word current_state;
    struct context Registers;
};
struct information { word maximum_id; struct task **local_table; };
struct task *table[TASKS];
struct information classic = {0x0a010000 + TASKS, table};
struct information *classes[2] = {NULL, &classic};
struct information **_Objects_Information_table[4] = {NULL, NULL, classes, NULL};
struct { struct { word nest_level; struct task *executing; } per_cpu; } _Per_CPU_Information[1];
#define CURRENT _Per_CPU_Information[0].per_cpu.executing
#define CONTEXT Registers
#else
#define task k_thread
struct k_thread {
    struct { char options; unsigned char thread_state; } base;
    char name[8];
    struct context callee_saved;
    struct { word start, size; } stack_info;
    struct k_thread *next_thread;
};
struct {
    struct { word nested; struct k_thread *current; } cpus[1];
#ifdef MONITOR
    struct k_thread *threads;
#endif
} _kernel;
#define CURRENT _kernel.cpus[0].current
#define CONTEXT callee_saved
#endif

struct task tasks[TASKS];
static struct context boot;
static unsigned long long stacks[TASKS][STACK / 8];
static volatile int count;

/* The youngest window goes to the context, and not to the stack. */
void exchange(struct context *from, struct context *to);
__asm__(".text\n .type exchange, #function\n exchange:\n"
        " std %l0, [%o0]\n std %l2, [%o0 + 8]\n std %l4, [%o0 + 16]\n std %l6, [%o0 + 24]\n"
        " std %i0, [%o0 + 32]\n std %i2, [%o0 + 40]\n std %i4, [%o0 + 48]\n std %i6, [%o0 + 56]\n"
        " std %o6, [%o0 + 64]\n"
        " ldd [%o1], %l0\n ldd [%o1 + 8], %l2\n ldd [%o1 + 16], %l4\n ldd [%o1 + 24], %l6\n"
        " ldd [%o1 + 32], %i0\n ldd [%o1 + 40], %i2\n ldd [%o1 + 48], %i4\n ldd [%o1 + 56], %i6\n"
        " ldd [%o1 + 64], %o6\n retl\n nop\n .size exchange, . - exchange");

KEEP void on_interrupt(int level) { count += level; }
KEEP void reached(void) { count++; }
KEEP void switching(void) { count++; }

KEEP void run(struct task *next) {
    struct context *from = &CURRENT->CONTEXT;
    CURRENT = next;
    switching();
    __asm__ volatile("ta 3" ::: "memory");
    exchange(from, &next->CONTEXT);
    count++;
}

KEEP static void descend(int depth) {
    if (depth > 1) descend(depth - 1);
    else run(CURRENT + 1);
    count++;
}

KEEP void damage(void) {
#ifdef RTEMS
    table[1] = (struct task *)stacks;
#else
    tasks[1].next_thread = &tasks[3];
#endif
}

/* The first two wait at depths 1 and 2, the third ends the run, and the last never runs. */
KEEP void body(void) {
    if (CURRENT < &tasks[2]) descend(CURRENT - tasks + 1);
    reached();
    damage();
    reached();
    for (;;) __asm__ volatile("ta 0");
}

KEEP void create(int index) {
    struct task *task = &tasks[index];
    task->CONTEXT.SP = (word)stacks[index + 1] - 96;
    task->CONTEXT.o7 = (word)body - 8;
#ifdef RTEMS
    task->Object.id = 0x0a010001 + index;
    task->Object.name.name_u32 = ('T' << 24 | '0' << 16 | ' ' << 8 | ' ') + (index << 16);
    task->Start.Initial_stack.area = stacks[index];
    task->Start.Initial_stack.size = STACK;
    table[index] = task;
#else
    task->name[0] = 'T';
    task->name[1] = '0' + index;
    task->stack_info.start = (word)stacks[index];
    task->stack_info.size = STACK;
#ifdef MONITOR
    task->next_thread = _kernel.threads;
    _kernel.threads = task;
#endif
#endif
}

int main(void) {
    for (int index = 0; index < TASKS; index++) create(index);
    CURRENT = tasks;
    switching();
    __asm__ volatile("ta 3" ::: "memory");
    exchange(&boot, &tasks->CONTEXT);
    __builtin_unreachable();
}
