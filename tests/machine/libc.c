/* A tour of the C library whose output does not depend on addresses or time. */
#define _GNU_SOURCE
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static unsigned hash;
static jmp_buf escape;

static void mix(const void *bytes, size_t count) {
    for (const unsigned char *next = bytes; count--; next++) hash = hash * 31 + *next;
}

static void numbers(void) {
    volatile double third = 1.0 / 3;
    volatile long double wide = 2;
    volatile long long big = -1234567890123LL;
    printf("%f %.17g %e %a %g\n", third, third * 1e300, third / 1e310L > 0 ? 1e-310 : 0, third, 0.1f);
    printf("%.30Lf %lld %lld %d\n", wide / 3, big / 977, big % 977, (int)(third * 1000));
    printf("%.17g %lu\n", strtod("6.02214076e23", NULL), strtoul("777", NULL, 8));
}

static void strings(void) {
    static const int lengths[] = { 0, 1, 3, 7, 8, 15, 16, 31, 63, 64, 65, 127, 200, 383, 384, 385, 700, 1100 };
    static char from[1200], to[1200];
    for (size_t i = 0; i < sizeof from; i++) from[i] = 1 + i * 7 % 250;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        for (int shift = 0; shift < 9; shift++) {
            int length = lengths[i];
            char *source = from + shift, *target = to + shift * 5 % 11, kept = source[length];
            memset(target, shift, length + 9);
            memcpy(target, source, length);
            memmove(target + 3, target, length);
            mix(to, length + 32);
            source[length] = 0;
            strcpy(target, source);
            int facts[] = { strlen(target), strcmp(target, from) > 0, memcmp(target, source, length),
                            strchrnul(target, 99) - target, !memchr(target, 50, length),
                            strcspn(target, "xyz"), !strrchr(target, 8), !strstr(from, source) };
            source[length] = kept;
            mix(facts, sizeof facts);
        }
    printf("strings %u\n", hash);
}

static void memory(void) {
    char *blocks[40];
    for (int i = 0; i < 40; i++) memset(blocks[i] = malloc(i * 997 + 1), i, i * 997 + 1);
    for (int i = 0; i < 40; i++) mix(blocks[i] + i * 997, 1), free(blocks[i]);
    char *growing = calloc(1, 1 << 20), *neighbour = malloc(1 << 20);
    strcpy(growing + 500000, "kept");
    growing = realloc(growing, 8 << 20);
    printf("%u %s %d %d\n", hash, growing + 500000, growing[1000], neighbour != NULL);
    free(growing);

    unsigned *code = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int n = 5; n < 8; n++) {
        code[0] = 0x81c3e008;     /* retl */
        code[1] = 0x90102000 | n; /* mov n, %o0 */
        __asm__ volatile("flush %0" : : "r"(code) : "memory");
        printf("%d ", ((int (*)(void))code)());
    }
    madvise(code, 8192, MADV_DONTNEED);
    printf("%u ", code[0]);
    printf("%d\n", munmap(code, 8192));
}

static int descend(int depth) {
    if (depth == 0) longjmp(escape, 9);
    volatile int kept = depth;
    return depth < 0 ? 0 : descend(depth - 1) + kept;
}

static void process(void) {
    struct utsname system;
    struct timespec before, after;
    struct timeval now;
    struct stat output;
    uname(&system);
    clock_gettime(CLOCK_MONOTONIC, &before);
    usleep(1000);
    clock_gettime(CLOCK_MONOTONIC, &after);
    gettimeofday(&now, NULL);
    fstat(1, &output);
    long long slept = (after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec;
    printf("%s %d %d %d\n", system.sysname, slept >= 1000000, now.tv_usec < 1000000, time(NULL) > 9e8);
    /* QEMU gives only the first five of the capabilities. */
    printf("%lx %d %d\n", getauxval(AT_HWCAP) & 0x1f, getpagesize(), S_ISFIFO(output.st_mode));
    if (!fopen("/no/such/file", "r")) perror("fopen");
    signal(SIGUSR1, SIG_IGN);
    printf("%d\n", raise(SIGUSR1));
    int landed = setjmp(escape);
    if (!landed) descend(40);
    printf("landed %d\n", landed);
}

int main(int argc, char **argv) {
    char line[64];
    int a, b;
    double c;
    if (!fgets(line, sizeof line, stdin) || scanf("%d %d %lf ", &a, &b, &c) != 3) return 1;
    printf("%d %s %s%g\n", argc, argv[1], line, a * b * c);
    while ((a = getchar()) != EOF) putchar(a);
    numbers();
    strings();
    memory();
    process();
    fflush(stdout);
    struct iovec parts[] = { { "the ", 4 }, { "end\n", 4 } };
    return writev(1, parts, 2);
}
