/* Takes a signal on an alternate stack that lies a little below the stack in use. */
#include <signal.h>

static void handler(int number) {}

int main(void) {
    stack_t alternate = {.ss_sp = (char *)__builtin_frame_address(0) - (1 << 17), .ss_size = 1 << 16};
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaltstack(&alternate, 0);
    sigaction(SIGUSR1, &action, 0);
    return raise(SIGUSR1);
}
