/* Recurses to the depth of its first argument, as many times as the second says. */
#include <stdlib.h>

static volatile int returns;

__attribute__((noinline)) static void descend(int depth) {
    if (depth) descend(depth - 1);
    returns++;
}

int main(int count, char **words) {
    for (long round = atol(words[2]); round > 0; round--) descend(atoi(words[1]));
    return 0;
}
