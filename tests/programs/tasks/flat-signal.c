/* With -mflat, a handler has no window of its own, and changes the interrupted frame's. */
#include <signal.h>
#include <stdio.h>
__attribute__((noipa)) int work(int n) { return printf("%d\n", n) + n; }
volatile int s;
void handler(int n) { s = work(n) + n; }
int main(void) { signal(SIGUSR1, handler); raise(SIGUSR1); return 0; }
