/* Non-local jumps of each kind. Every call of `landed` says how many frames lie above `main`. */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

#define KEEP __attribute__((noipa))

static jmp_buf target;
static void *builtin[5];
static ucontext_t home, task;

KEEP void landed(int frames) { printf("%d\n", frames); }

KEEP void descend(int depth, void (*at_bottom)(void)) {
    if (depth) descend(depth - 1, at_bottom); else at_bottom();
    __asm__ volatile("");
}

static void jump(void) { _longjmp(target, 1); }
static void jump_builtin(void) { __builtin_longjmp(builtin, 1); }
static void go_home(void) { setcontext(&home); }
static void yield(void) { swapcontext(&task, &home); }

/* 32-bit glibc pops a few frames by `restore`, and leaps over many. */
KEEP void by_longjmp(int depth, int grow) {
    if (!_setjmp(target)) {
        if (grow) *(volatile char *)alloca(grow) = 0;
        descend(depth, jump);
    }
    landed(1);
}

KEEP void by_builtin(void) {
    if (!__builtin_setjmp(builtin)) descend(3, jump_builtin);
    landed(1);
}

KEEP void by_goto(void) {
    __label__ out;
    KEEP void inner(int depth) {
        if (depth) inner(depth - 1); else goto out;
        __asm__ volatile("");
    }
    inner(3);
out:
    landed(1);
}

KEEP void by_setcontext(void) {
    volatile int is_back = 0;
    getcontext(&home);
    if (!is_back++) descend(3, go_home);
    landed(1);
}

/* Its oldest frame is the one to which it returns, and so it counts as if that were `main`. */
static void body(void) {
    landed(1);
    descend(2, yield);
    landed(1);
}

KEEP void by_coroutine(void) {
    char stack[1 << 15];
    for (int round = 0; round < 3; round++) {
        getcontext(&task);
        task.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
        task.uc_link = &home;
        makecontext(&task, body, 0);
        swapcontext(&home, &task);
        landed(1);
        /* The first context is dropped while it waits. */
        if (round) swapcontext(&home, &task);
    }
}

int main(void) {
    for (int depth = 0; depth < 8; depth++) by_longjmp(depth, 0);
    by_longjmp(30, 0);
    by_longjmp(1, 300);
    by_builtin();
    by_goto();
    by_setcontext();
    by_coroutine();
    landed(0);
}
