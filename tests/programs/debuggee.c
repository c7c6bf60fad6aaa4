/* Something for each of a debugger's abilities. The first argument picks which. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

volatile int counter, limit = 3;
volatile long tally;

KEEP void mark(void) { __asm__ volatile(""); }
KEEP long add(long a, long b) { return a + b; }
KEEP double halve(double x) { return x / 2; }

KEEP void bump(int by) {
    counter += by;
    for (int i = 0; i < 5000; i++) tally++;
}

KEEP long inner(long n) {
    mark();
    return n + 1;
}

/* `kept` stays in a register of this window. */
KEEP long outer(long kept) { return inner(1) + kept; }

KEEP void echo(void) {
    char byte;
    FILE *log = fopen("log", "a");
    while (read(0, &byte, 1) == 1) {
        byte += counter;
        write(1, &byte, 1);
        write(fileno(log), &byte, 1);
        mark();
    }
}

KEEP void *worker(void *name) {
    for (int i = 0; i < 40; i++) {
        add((long)name, i);
        for (int j = 0; j < 100; j++) tally++;
    }
    return 0;
}

KEEP void on_signal(int number) { counter += number; }

int main(int argc, char **argv) {
    pthread_t threads[2];
    switch (argv[1][0]) {
    case 'w':
        for (int i = 1; i <= limit; i++) bump(i);
        return counter;
    case 'o': return outer(5);
    case 'e': echo(); return 0;
    case 't':
        for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, worker, (void *)i);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
        return 0;
    case 's':
        signal(SIGUSR1, on_signal);
        raise(SIGUSR1);
        return *(volatile int *)(long)(argc * 8);
    case 'a': abort();
    default:
        write(2, "spinning\n", 9);
        for (;;) tally++;
    }
}
