/* Timers and sleeps. It prints only what holds on a real clock too. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))

static volatile int ticks, value, code;
static int ends[2];

static void tick(int signal) { ticks++; }
static void feed(int signal) { write(ends[1], "x", 1); }
static void note(int signal, siginfo_t *info, void *context) { value = info->si_int, code = info->si_code; }

static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec % 100000 * 1000 + now.tv_nsec / 1000000;
}

static void soon(void (*handler)(int), int flags) {
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 100000 } }, 0);
}

__attribute__((noipa)) static unsigned work(unsigned n) { return n < 2 ? n : work(n - 1) + work(n - 2); }

int main(void) {
    alarm(100);
    SHOW(alarm(0));

    signal(SIGPROF, tick);
    setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 7 }, { 0, 7 } }, 0);
    int wrong = 0;
    for (int round = 0; round < 50 || ticks < 5; round++) wrong += work(12) != 144;
    setitimer(ITIMER_PROF, &(struct itimerval){}, 0);
    SHOW(wrong);

    long start = milliseconds();
    usleep(20000);
    SHOW(poll(0, 0, 20) + select(0, 0, 0, 0, &(struct timeval){ 0, 20000 }));
    SHOW(milliseconds() - start >= 60);

    struct timespec left;
    soon(tick, SA_RESTART);
    SHOW(nanosleep(&(struct timespec){ 50, 0 }, &left) == -1 && errno == EINTR);
    SHOW(left.tv_sec > 40 && left.tv_sec < 50);
    soon(tick, 0);
    SHOW(pause() == -1 && errno == EINTR);

    char byte;
    pipe(ends);
    soon(feed, SA_RESTART);
    SHOW(read(ends[0], &byte, 1));
    soon(tick, 0);
    SHOW(read(ends[0], &byte, 1) == -1 && errno == EINTR);

    timer_t timer;
    struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 77 };
    sigaction(SIGUSR1, &(struct sigaction){ .sa_sigaction = note, .sa_flags = SA_SIGINFO }, 0);
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    timer_settime(timer, 0, &(struct itimerspec){ .it_value = { 0, 100000000 } }, 0);
    pause();
    SHOW(code == SI_TIMER);
    SHOW(value);
    SHOW(timer_delete(timer));
}
