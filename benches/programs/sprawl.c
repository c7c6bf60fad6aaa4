/* A large footprint: 1,024 different functions, called in no order through a table. */
#include <stdint.h>
#include <stdio.h>

static uint32_t cells[4096];

#define STEP(n, k)                                                  \
    if ((x >> ((n + k) % 13)) % 8 == 0) cells[(x + n) % 4096] += y; \
    else y += cells[(y ^ (n * k)) % 4096] >> (k + n % 5);           \
    x = (x ^ y) * (2 * (n + k) + 1) + (x >> (k + 7));

#define DEFINE(n)                                                   \
    static uint32_t rule##n(uint32_t x, uint32_t y) {               \
        STEP(n, 1) STEP(n, 2) STEP(n, 3) STEP(n, 4) STEP(n, 5)      \
        return x + y;                                               \
    }
#define NAME(n) rule##n,

#define FOUR(f, n) f(n##0) f(n##1) f(n##2) f(n##3)
#define SIXTEEN(f, n) FOUR(f, n##0) FOUR(f, n##1) FOUR(f, n##2) FOUR(f, n##3)
#define SIXTY_FOUR(f, n) SIXTEEN(f, n##0) SIXTEEN(f, n##1) SIXTEEN(f, n##2) SIXTEEN(f, n##3)
#define QUARTER(f, n) SIXTY_FOUR(f, n##0) SIXTY_FOUR(f, n##1) SIXTY_FOUR(f, n##2) SIXTY_FOUR(f, n##3)
#define ALL(f) QUARTER(f, 1) QUARTER(f, 2) QUARTER(f, 3) QUARTER(f, 4)

ALL(DEFINE)
static uint32_t (*const rules[])(uint32_t, uint32_t) = {ALL(NAME)};

int main(void) {
    uint32_t x = 1;
    for (uint32_t i = 0; i < 3000000; i++) x = rules[(x >> 9) % 1024](x, i);
    printf("%u\n", x);
    return 0;
}
