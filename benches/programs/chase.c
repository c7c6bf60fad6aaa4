/* Pointer chasing: each load waits for the one before, in lists that fit the caches and one that does not. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *next; uint32_t value; };

static uint32_t chase(uint32_t count, uint32_t steps) {
    struct node *nodes = calloc(count, sizeof *nodes), *at = nodes;
    uint32_t sum = 0;
    /* With a count that is a power of two, this visits every node. */
    for (uint32_t i = 0; i < count; i++) nodes[i] = (struct node){&nodes[(i * 1664525 + 1013904223) % count], i};
    while (steps--) sum += at->value, at = at->next;
    return sum;
}

int main(void) {
    printf("%u %u %u\n", chase(1 << 10, 30000000), chase(1 << 14, 10000000), chase(1 << 18, 3000000));
    return 0;
}
