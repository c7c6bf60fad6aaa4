/* Calls the parts of the C library that library.c does not, and prints every result. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct item { int key; char order[3]; };

static int by_key(const void *a, const void *b) {
    return ((const struct item *) a)->key - ((const struct item *) b)->key;
}

static void sorting(void) {
    struct item items[40];
    for (int count = 0; count <= 40; count += 1 + count / 3) {
        for (int i = 0; i < count; i++) items[i] = (struct item) { random() % 9, { 'A' + i } };
        qsort(items, count, sizeof *items, by_key);
        for (int i = 0; i < count; i++) printf("%d%s ", items[i].key, items[i].order);
        for (struct item key = { 0 }; key.key < 10; key.key++) {
            struct item *found = bsearch(&key, items, count, sizeof *items, by_key);
            putchar(found ? '0' + found->key : '-');
        }
        putchar('\n');
    }
}

static void say(const char *format, ...) {
    char text[12];
    va_list list;
    va_start(list, format), vprintf(format, list), va_end(list);
    va_start(list, format), vfprintf(stderr, format, list), va_end(list);
    va_start(list, format), vsnprintf(text, sizeof text, format, list), va_end(list);
    puts(text);
}

static void numbers(void) {
    volatile double x = 0.625;
    volatile float f = 2.75f;
    volatile unsigned long long big = 0xfedcba9876543210;
    double whole, fraction = modf(-x * 10, &whole);
    int power;
    say("%d %g %s %lld %g %d %d\n", 1, fraction, "three", 1ll << 40, whole, 6, 7);
    fraction = frexp(x * 100, &power);
    printf("%g %d %g %g\n", fraction, power, ldexp(x, 5), strtof(" 1.1e2x", NULL));
    printf("%f %f %f %f %f %f %f\n", asin(x), acos(x), sinh(x), cosh(x), tanh(x), log2(x), cbrt(x));
    printf("%f %f %f %f %f %f\n", hypot(x, 2), round(x * 4), trunc(-x), rint(x * 4), fmin(x, 0), fmax(x, 0));
    printf("%.4f %.4f %.4f %.4f %.4f\n", sqrtf(f), fabsf(-f), powf(f, 1.5f), expf(f), logf(f));
    printf("%.4f %.4f %f %f %f\n", sinf(f), cosf(f), floorf(f), ceilf(f), roundf(f));
    printf("%lld %lld %llu %lld\n", atoll("-5000000000"), strtoll("7fffffffff", NULL, 16), strtoull("-1", NULL, 0), llabs(big));
    printf("%g %g %g\n", (double) big, (float) big, (float) (long long) big);
    printf("%lld %llu %llu\n", (long long) (f * -1e10f), (unsigned long long) (f * 4e18f), (unsigned long long) (x * 2e19));
    printf("%a %A %.1a %.0a %#.0a %012a %.15a %a\n", x / 3, -x, x * 3.15, 1.5, 1.0, x, 0.0, 5e-324);
    srandom(-7), srand48(7);
    for (int i = 0; i < 3; i++) printf("%ld ", random()), printf("%ld ", lrand48()), printf("%.15f\n", drand48());
}

static void strings(void) {
    char text[] = ",a,bc;;d", *rest;
    printf("%s %d %s\n", strpbrk(text, ";c"), (int) strnlen(text, 3), strndup(text, 4));
    printf("%d %s %s\n", strncasecmp("abC", "ABd", 2), index(text, ';'), rindex(text, ';'));
    bcopy("xy", text + 3, 2);
    for (char *word = strtok_r(text, ",;", &rest); word; word = strtok_r(NULL, ",;", &rest)) puts(word);
    for (int code = 0; code < 35; code++) puts(strerror(code));
    for (int c = 8; c < 200; c += 12) printf("%d%d%d ", !(isgraph)(c), !(isblank)(c), !(isascii)(c));
    printf("%s %d\n", setlocale(LC_ALL, "C"), getenv("NO_SUCH_VARIABLE") == NULL);
}

static void files(void) {
    struct stat status;
    char *line = NULL;
    size_t room = 0;
    FILE *file = fopen("made", "w");
    fputs("one\na second line, which is longer\n", file), fflush(file);
    printf("%d ", fstat(fileno(file), &status));
    printf("%d %d %d\n", (int) status.st_size, S_ISREG(status.st_mode), (int) status.st_nlink);
    printf("%d ", fgetc(file)), printf("%d %d ", !!ferror(file), !!feof(file));
    clearerr(file), printf("%d %d\n", ferror(file), isatty(fileno(file))), fclose(file);
    printf("%d ", rename("made", "moved")), printf("%d ", access("made", F_OK));
    printf("%d ", stat(".", &status)), printf("%d\n", S_ISDIR(status.st_mode));
    file = fdopen(dup(open("moved", O_RDONLY)), "r");
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;) printf("%d %s", (int) length, line);
    printf("%c\n", freopen("moved", "r", stdin) == stdin ? getchar() : '?');
    printf("%d ", remove("moved")), printf("%d ", stat("moved", &status)), printf("%d\n", errno);
    file = fdopen(dup2(1, 9), "w"), fflush(stdout), fputs("through 9\n", file), fclose(file);
}

static void calendar(void) {
    char text[200];
    for (long long at = -2000000000; at < 2100000000; at += 29999999) {
        time_t time = at;
        struct tm date = *gmtime(&time);
        strftime(text, sizeof text, "%a %A %b %B %c %C %D %e %F %I %j %p %r %R %u %U %w %W %y %z %%", &date);
        printf("%s %s", text, asctime(&date));
        date.tm_mon += 14, date.tm_mday -= 45;
        time = mktime(&date);
        printf("%ld %.0f %s", (long) time, difftime(time, at), ctime(&time));
    }
}

static jmp_buf back;
static sigjmp_buf out;
static volatile int caught;

static int dive(int depth) { return depth ? dive(depth - 1) + 1 : (longjmp(back, caught), 0); }
static void count(int number) { caught += number; }
static void escape(int number) { siglongjmp(out, number); }

static void jumps(void) {
    if (setjmp(back) != 1) dive(20);
    printf("%d ", signal(SIGUSR1, count) == SIG_DFL);
    raise(SIGUSR1), kill(getpid(), SIGUSR1);
    printf("%d %d ", caught, signal(SIGUSR1, SIG_IGN) == count);
    printf("%d ", signal(SIGKILL, count) == SIG_ERR);
    if (setjmp(back) != 2 * SIGUSR1) dive(3);
    signal(SIGTERM, escape);
    /* Under QEMU, a 64-bit siglongjmp leaves the signal blocked. */
    for (volatile int round = 0; round < (sizeof (long) == 4 ? 2 : 1); round++) {
        if (!sigsetjmp(out, 1)) raise(SIGTERM), puts("still blocked");
    }
    printf("%d ", usleep(10)), printf("%d ", sleep(0)), printf("%d\n", alarm(0));
}

static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }

int main(void) {
    atexit(first), atexit(second);
    sorting(), numbers(), strings(), files(), calendar(), jumps();
    exit(3);
}
