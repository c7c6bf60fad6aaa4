/* Every frame shape with no C library, so that it builds for V8 as well. */
#define KEEP __attribute__((noipa))

struct triple { long a, b, c, d, e; };

KEEP long leaf(long x) { return x + x + 1; }

KEEP long leaf_with_locals(long i) {
    volatile long table[8];
    table[i] = i;
    return table[i] - i;
}

KEEP long big_leaf(long x) {
    volatile char page[9000];
    page[x] = x;
    return page[x];
}

KEEP long tail_call(long x) { return leaf(x + 2); }

KEEP long framed_tail_call(long x) { return leaf(leaf(x)); }

KEEP struct triple struct_return(long x) {
    struct triple t = { x, leaf(x), 3, 4, 5 };
    return t;
}

KEEP long dynamic_frame(long n) {
    volatile char *bytes = __builtin_alloca(n);
    bytes[0] = bytes[n - 1] = 1;
    return leaf(bytes[n - 1]) + bytes[0];
}

KEEP long big_frame(long x) {
    volatile char page[9000];
    page[8999] = x;
    return leaf(page[8999]) + 1;
}

KEEP long many_arguments(long a, long b, long c, long d, long e, long f, long g, long h) {
    return leaf(a + b + c + d + e + f) + g + h;
}

KEEP long choose(long which) {
    switch (which) {
    case 0: return leaf(1) + 2;
    case 1: return tail_call(2);
    case 2: return 17;
    case 3: return big_leaf(3) + 1;
    case 4: return framed_tail_call(4) - 1;
    case 5: return leaf_with_locals(5) ^ 3;
    default: return 0;
    }
}

KEEP long apply(long (*function)(long), long x) { return function(x) + 1; }

KEEP long recurse(long depth) {
    volatile long kept = depth;
    return (depth ? recurse(depth - 1) : apply(choose, 4)) ^ kept;
}

KEEP __attribute__((noreturn)) void leave(long status) {
    register long argument __asm__("o0") = status;
    register long number __asm__("g1") = 1;
#ifdef __arch64__
    __asm__ volatile("ta 0x6d" : : "r"(argument), "r"(number));
#else
    __asm__ volatile("ta 0x10" : : "r"(argument), "r"(number));
#endif
    __builtin_unreachable();
}

void _start(void) {
    long sum = tail_call(1) + struct_return(2).b + dynamic_frame(100) + big_frame(3);
    for (long which = 0; which < 7; which++) sum += choose(which);
    leave((sum + many_arguments(1, 2, 3, 4, 5, 6, 7, 8) + recurse(10)) & 0x7f);
}
