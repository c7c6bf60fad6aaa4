/* Thread-local variables of a program, and with -DLIBRARY of a library. */
#ifdef LIBRARY

void stop(void) {}

void visit(void) {
    static __thread int in_library = 40;
    in_library += 2;
    stop();
}

#else

#include <pthread.h>

void visit(void);

void *count(void *is_second) {
    static __thread int in_program = 10;
    in_program += is_second ? 2 : 1;
    if (is_second) {
        visit();
    } else {
        pthread_t second;
        pthread_create(&second, 0, count, "yes");
        pthread_join(second, 0);
    }
    return 0;
}

int main(void) { return count(0) != 0; }

#endif
