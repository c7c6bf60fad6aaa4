/* Crashes in the way that its argument names, with a secret on the heap and in a frame. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

APART int peek(const int *at) { return *at + 1; }

APART int nest(int depth, const int *at, const char *secret) {
    return (depth ? nest(depth - 1, at, secret) : peek(at)) + secret[depth % 2];
}

APART int endless(int depth) { return endless(depth + 1) ^ depth; }

APART int call(int (*function)(void)) { return function() + 1; }

static volatile int waiting;

APART void *wait_for_ever(void *unused) {
    for (waiting++;;) pause();
    return unused;
}

APART void on_signal(int number) { nest(number % 3, 0, "ab"); }

int main(int count, char **arguments) {
    char *secret = malloc(32), in_frame[32];
    for (int i = 0; i < 31; i++) secret[i] = 'Z', in_frame[i] = 'Y';
    secret[31] = in_frame[31] = 0;
    const char *way = count > 1 ? arguments[1] : "null";
    if (!strcmp(way, "threads")) {
        pthread_t thread;
        for (int i = 0; i < 2; i++) pthread_create(&thread, 0, wait_for_ever, 0);
        while (waiting < 2) usleep(1000);
    }
    if (!strcmp(way, "overflow")) return endless(0);
    if (!strcmp(way, "call")) return call(0);
    if (!strcmp(way, "abort")) abort();
    if (!strcmp(way, "signal")) signal(SIGUSR1, on_signal), raise(SIGUSR1);
    if (!strcmp(way, "trap")) __asm__ volatile("ta 0x7e");
    return nest(12, strcmp(way, "odd") ? 0 : (int *)(secret + 1), secret) + peek((int *)in_frame);
}
