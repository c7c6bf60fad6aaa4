/* Signal delivery, as a handler sees it. Nothing that it prints depends on addresses or timing. */
#define _GNU_SOURCE
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))
#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))

/* The kernel's registers, as the third argument of a handler leads to them. */
#ifdef __arch64__
struct registers { char info[128]; unsigned long r[16], state, pc, npc; };
#else
struct registers { unsigned long state, pc, npc, y, r[16]; };
#endif

static sigjmp_buf escape;
static char alternate[1 << 16], *page;
extern char at_trap[];

static void catch(int signal, void *handler, int flags) {
    struct sigaction action = { .sa_sigaction = handler, .sa_flags = flags }, old;
    sigaddset(&action.sa_mask, SIGWINCH);
    sigaction(signal, &action, 0);
    sigaction(signal, 0, &old);
    SHOW(old.sa_sigaction == handler && sigismember(&old.sa_mask, SIGWINCH));
}

static int is_blocked(int signal) {
    sigset_t now;
    sigprocmask(SIG_BLOCK, 0, &now);
    return sigismember(&now, signal);
}

static void plain(int signal) {
    printf("plain %d, blocked %d %d\n", signal, is_blocked(signal), is_blocked(SIGWINCH));
}

static void informed(int signal, siginfo_t *info) {
    printf("informed %d %d, code %d, own %d", signal, info->si_signo, info->si_code, info->si_pid == getpid());
    printf(", value %d\n", info->si_code == SI_QUEUE ? info->si_int : 0);
}

static void skip(int signal, siginfo_t *info, struct registers *saved) {
    printf("skip %d, at the trap %d %d", signal, info->si_addr == at_trap, (char *)saved->pc == at_trap);
    printf(", npc +%lu, g4 %lu\n", saved->npc - saved->pc, saved->r[4]);
    saved->r[4] = 99;
    saved->pc = saved->npc;
    saved->npc += 4;
    __asm__ volatile("fsubd %%f8, %%f8, %%f8" ::: "f8", "f9");
}

KEEP static void illegal(void) {
    register long g4 __asm__("g4") = 42;
    register double f8 __asm__("f8") = 1.5;
    __asm__ volatile("at_trap: unimp 0" : "+r"(g4), "+f"(f8));
    long after = g4;
    printf("after: %ld %g\n", after, f8);
}

static void mend(int signal, siginfo_t *info) {
    printf("mend %d, code %d, offset %d\n", signal, info->si_code, (int)((char *)info->si_addr - page));
    mprotect(page, 8192, PROT_READ | PROT_WRITE);
}

static void leave(int signal, siginfo_t *info) {
    stack_t now;
    sigaltstack(0, &now);
    int is_there = (char *)&now > alternate && (char *)&now < alternate + sizeof alternate;
    printf("leave %d, code %d, alternate %d %d\n", signal, info->si_code, is_there, now.ss_flags);
    siglongjmp(escape, 1);
}

KEEP static int deep(int depth) {
    volatile int kept = depth;
    return (depth ? deep(depth - 1) : raise(SIGUSR1)) + kept;
}

int main(void) {
    catch(SIGUSR1, plain, 0);
    SHOW(deep(40));
    catch(SIGUSR1, plain, SA_NODEFER | SA_RESETHAND);
    raise(SIGUSR1);
    SHOW(signal(SIGUSR1, SIG_IGN) == SIG_DFL);
    raise(SIGUSR1);

    catch(SIGUSR2, informed, SA_SIGINFO);
    kill(getpid(), SIGUSR2);
    raise(SIGUSR2);
    sigqueue(getpid(), SIGUSR2, (union sigval){ .sival_int = 1234 });

    sigset_t set, none, pending;
    sigemptyset(&none);
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    sigprocmask(SIG_BLOCK, &set, 0);
    raise(SIGUSR2);
    raise(SIGUSR2);
    sigpending(&pending);
    SHOW(sigismember(&pending, SIGUSR2));
    SHOW(sigsuspend(&none) == -1 && errno == EINTR);
    SHOW(is_blocked(SIGUSR2));
    SHOW(sigtimedwait(&set, 0, &(struct timespec){ 0, 1000 }) == -1 && errno == EAGAIN);
    raise(SIGUSR2);
    SHOW(sigwaitinfo(&set, 0));
    SHOW(sigaction(SIGKILL, &(struct sigaction){ .sa_handler = plain }, 0));

    catch(SIGILL, skip, SA_SIGINFO);
    illegal();

    catch(SIGSEGV, mend, SA_SIGINFO);
    page = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 5;
    SHOW(*page);

    sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof alternate }, 0);
    catch(SIGSEGV, leave, SA_SIGINFO | SA_ONSTACK);
    catch(SIGFPE, leave, SA_SIGINFO);
    if (!sigsetjmp(escape, 1)) *(volatile int *)16 = 0;
    if (!sigsetjmp(escape, 1)) raise(SIGFPE);
    SHOW(is_blocked(SIGSEGV));
}
