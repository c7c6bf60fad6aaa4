/* Changes its mappings under loads and stores that have long been compiled. Exits with 0 if each
   access gave the right value or the right signal. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE 8192
#define EXPECT(holds) if (!(holds)) exit(__LINE__)

static sigjmp_buf back;

static void on_fault(int signal) { siglongjmp(back, signal); }

/* The first failure changes how an access is compiled, so each case has its own. */
#define LOAD(at) ({ int signal = sigsetjmp(back, 1); signal ? -signal : *(volatile int *)(at); })
#define STORE(at, value) ({ int signal = sigsetjmp(back, 1); signal ? -signal : (*(volatile int *)(at) = value); })

static char *map(void *at, size_t pages) {
    return mmap(at, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
}

int main(void) {
    signal(SIGSEGV, on_fault);
    signal(SIGBUS, on_fault);
    for (volatile int round = 1; round <= 6; round++) {
        /* A page more than is used, which stays in the way when it grows. */
        char *volatile at = map(NULL, 41), *volatile other;
        volatile int breaks = round > 3;
        EXPECT(LOAD(at + PAGE) == 0);
        for (volatile int page = 0; page < 40; page += 3) EXPECT(STORE(at + page * PAGE, page + 1) == page + 1);

        EXPECT(LOAD(at + breaks) == (breaks ? -SIGBUS : 1));
        EXPECT(LOAD(breaks ? (char *)-4 : at) == (breaks ? -SIGSEGV : 1));
        for (volatile int bit = 32; bit < 8 * sizeof at; bit++)
            EXPECT(LOAD((uintptr_t)at ^ (uintptr_t)(breaks && bit >= 43) << bit) == (breaks && bit >= 43 ? -SIGSEGV : 1));

        mprotect(at, PAGE, breaks ? PROT_READ : PROT_READ | PROT_WRITE);
        EXPECT(LOAD(at) == 1);
        EXPECT(STORE(at, 1) == (breaks ? -SIGSEGV : 1));
        mprotect(at, PAGE, breaks ? PROT_NONE : PROT_READ);
        EXPECT(LOAD(at) == (breaks ? -SIGSEGV : 1));
        mprotect(at, PAGE, PROT_READ | PROT_WRITE);
        EXPECT(STORE(at + 4, 9) == 9 && LOAD(at) == 1);

        madvise(at + 3 * PAGE, PAGE, MADV_DONTNEED);
        EXPECT(LOAD(at + 3 * PAGE) == 0);
        map(at + 6 * PAGE, 1);
        EXPECT(LOAD(at + 6 * PAGE) == 0 && LOAD(at + 9 * PAGE) == 10);

        other = mremap(at, 40 * PAGE, 80 * PAGE, MREMAP_MAYMOVE);
        EXPECT(other != at);
        EXPECT(LOAD(other + 39 * PAGE) == 40 && LOAD(other + 4) == 9 && LOAD(other + 40 * PAGE) == 0);
        EXPECT(LOAD(breaks ? at : other) == (breaks ? -SIGSEGV : 1));
        munmap(other + PAGE, 79 * PAGE);
        EXPECT(STORE(other + breaks * PAGE, 2) == (breaks ? -SIGSEGV : 2));
    }
    return 0;
}
