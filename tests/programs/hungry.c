/* Frames of many kinds. The deepest point comes late, when the code has long been compiled. */
#include <alloca.h>
#include <signal.h>

#define KEEP __attribute__((noipa))
#ifndef BUFFER
#define BUFFER 8000
#endif

KEEP int fill(volatile char *bytes, int count) { return bytes[count - 1] = 1; }
KEEP int small(int n) { volatile char bytes[40]; return bytes[n & 7] = 1; }
KEEP int large(void) { char bytes[BUFFER]; return fill(bytes, sizeof bytes) + 1; }
KEEP int variable(int n) { return fill(alloca(n), n) + 1; }
KEEP void handler(int number) { char bytes[512]; fill(bytes, number); fill(bytes, 1); }

KEEP int choose(int n) {
    switch (n) {
    case 0: return small(1) + 3;
    case 1: return small(2) * 5;
    case 2: return small(3) - 7;
    case 3: return small(4) ^ 9;
    case 4: return small(5) | 8;
    case 5: return large() + 2;
    default: return 0;
    }
}

KEEP int descend(int depth, int n) {
    volatile int result = depth ? descend(depth - 1, n) : choose(n);
    return result;
}

int main(int count, char **words) {
    signal(SIGUSR1, handler);
    if (count > 1) raise(SIGUSR1);
    for (int round = 0; round < 5000; round++) descend(round % 8, round == 4999 ? 5 : round % 5);
    return variable(64) - 2;
}
