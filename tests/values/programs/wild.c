/* Calls, or jumps, through the bad pointer that its first argument names. */
#include <signal.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

void (*volatile callback)(void);
volatile int calls;
int data[4];

KEEP void handler(int number) { _exit(number); }

KEEP void forward(void) { callback(); }

KEEP void fire(int is_tail) {
    if (is_tail) forward(); else callback();
    calls++;
}

KEEP void nothing(void) {}

KEEP void jump(void) {
    nothing();
    __asm__ volatile("jmp %0\nnop" : : "r"(callback));
    calls++;
}

int main(int argc, char **argv) {
    if (argc > 2) {
        signal(SIGSEGV, handler);
        signal(SIGILL, handler);
    }
    switch (argv[1][0]) {
    case 'u': callback = (void (*)(void))0x4440; break;
    case 'd': callback = (void (*)(void))data; break;
    case 'm': callback = (void (*)(void))((char *)nothing + 2); break;
    case 'j': jump();
    }
    fire(argv[1][0] == 't');
    return calls;
}
