/* Threads. Standard output is the same in any order; standard error shows the order. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
enum { WORKERS = 3, ROUNDS = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static __thread int own;
static int total, arrived, is_open, ends[2];
static char order[WORKERS * ROUNDS + 1];
static sem_t handled;
static pthread_t handled_by;

__attribute__((noipa)) void all_waiting(void) {}

static void *worker(void *number) {
    pthread_mutex_lock(&lock);
    arrived++;
    pthread_cond_broadcast(&changed);
    while (!is_open) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        order[total++] = 'a' + (long)number;
        own += (long)number;
        pthread_mutex_unlock(&lock);
        if (round % 64 == 0) sched_yield();
    }
    return (void *)(long)own;
}

static void on_signal(int signal) {
    handled_by = pthread_self();
    sem_post(&handled);
}

static void *reader(void *unused) {
    char byte;
    long count = 0;
    while (read(ends[0], &byte, 1) > 0) count++;
    return (void *)count;
}

int main(void) {
    pthread_t threads[WORKERS];
    void *result;
    for (long n = 0; n < WORKERS; n++) pthread_create(&threads[n], 0, worker, (void *)n);
    pthread_mutex_lock(&lock);
    while (arrived < WORKERS) pthread_cond_wait(&changed, &lock);
    all_waiting();
    is_open = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    for (int n = 0; n < WORKERS; n++) pthread_join(threads[n], &result), SHOW(result);
    SHOW(total + own);
    fputs(order, stderr);

    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    pthread_mutex_lock(&lock);
    SHOW(pthread_cond_timedwait(&changed, &lock, &limit) == ETIMEDOUT);

    pipe(ends);
    sem_init(&handled, 0, 0);
    signal(SIGUSR1, on_signal);
    pthread_create(threads, 0, reader, 0);
    write(ends[1], "abc", 3);
    usleep(1000);
    pthread_kill(*threads, SIGUSR1);
    sem_wait(&handled);
    SHOW(pthread_equal(handled_by, *threads));
    write(ends[1], "de", 2);
    close(ends[1]);
    pthread_join(*threads, &result);
    SHOW(result);
    fflush(stdout);
    pthread_exit(0);
}
