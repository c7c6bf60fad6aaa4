/* Prints its registers and stack at chosen instructions, then what its variables held there. */
#include <stdio.h>

#define KEEP __attribute__((noinline))

static struct { unsigned long long integers[32]; unsigned floats[64]; } saved;

KEEP static void print(const char *label, const volatile void *start, unsigned long size) {
    printf("%s %lx ", label, (unsigned long)start);
    for (unsigned long i = 0; i < size; i++) printf("%02x", ((const volatile unsigned char *)start)[i]);
    puts("");
}

KEEP static void print_frame(void) {
    unsigned long bias = sizeof(long) == 8 ? 2047 : 0;
    unsigned long sp = saved.integers[14] + bias, fp = saved.integers[30] + bias;
    print("registers", &saved, sizeof saved);
    print("memory", (void *)sp, fp - sp + 256);
}

/* The slot of %g0 takes the pc. */
#define SNAPSHOT() do { \
    unsigned long pc; \
    __asm__ volatile( \
        ".irp n,1,4,5,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
        "stx %%r\\n, [%1 + 8 * \\n]\n.endr\n" \
        ".irp n,0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,42,44,46\n" \
        "std %%f\\n, [%1 + 256 + 4 * \\n]\n.endr\n" \
        "rd %%pc, %0\nstx %0, [%1]" : "=&r"(pc) : "r"(&saved) : "memory"); \
    print_frame(); \
} while (0)

#define VALUE(name) do { __typeof__(name) copy = name; print("value:" #name, &copy, sizeof copy); } while (0)
#define OBJECT(name) print("object:" #name, &name, sizeof name)

struct pair { long first, second; };
typedef unsigned short half;
enum colour { RED, GREEN };

static inline __attribute__((always_inline)) long inlined(long left, long right) {
    static int calls = 40;
    calls++; /* twice */
    SNAPSHOT();
    VALUE(left); VALUE(right); OBJECT(calls);
    return left * right;
}

KEEP long scalars(long a, int b, signed char c, long long wide, double real, float single, long g, long h) {
    const int fixed = -7;
    const double ratio = 2.5;
    struct pair split = { a + 1, h * 3 }; /* once */
    double product = real * real;
    __asm__ volatile("" : "+f"(product));
    SNAPSHOT();
    VALUE(a); VALUE(b); VALUE(c); VALUE(wide); VALUE(real); VALUE(single); VALUE(g); VALUE(h);
    VALUE(fixed); VALUE(ratio); VALUE(split); VALUE(product);
    return inlined(a, g) + inlined(h, b);
}

KEEP void objects(int length) {
    char varying[length];
    long aligned __attribute__((aligned(128))) = 9;
    half grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
    for (int round = 0; round < length; round++) varying[round] = round; /* loop */
    {
        volatile enum colour inner = GREEN;
        SNAPSHOT();
        OBJECT(varying); OBJECT(aligned); OBJECT(grid); OBJECT(inner); VALUE(length);
    }
}

KEEP void declarations(void) {
    extern int elsewhere;
    const char *const *strings = 0;
    int (*compare)(const void *, const void *) = 0;
    void (*handlers[4])(void) = { 0 };
    int (*format)(const char *, ...) = 0;
    char (*row)[8] = 0;
    volatile half table[2][3];
    struct pair *restrict pair = 0;
    union { int i; float f; } either;
    enum colour colour = RED;
    long double quad = 0;
    signed char small = 0;
    char empty[0];
}

volatile int seed = 5;

int main(void) {
    scalars(seed, -seed, -seed * 2, seed * 0x123456789LL, seed / 4.0, seed / 8.0f, seed * 7, seed * 11);
    objects(seed * 3);
    return 0;
}
