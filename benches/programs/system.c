/* Little but cheap system calls. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    int ends[2], sum = pipe(ends);
    sigset_t mask;
    struct timespec now;
    for (int i = 0; i < 200000; i++) {
        char byte = i % 100;
        sum += getppid() > -1;
        sum += sigprocmask(SIG_BLOCK, NULL, &mask) + clock_gettime(CLOCK_MONOTONIC, &now);
        sum += write(ends[1], &byte, 1);
        sum += read(ends[0], &byte, 1);
        sum += byte;
    }
    printf("%d\n", sum);
    return 0;
}
