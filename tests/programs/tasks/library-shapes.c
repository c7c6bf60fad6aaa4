/* Makes glibc jump by `longjmp`, and copy by the computed goto of its block `memcpy`. */
#include <setjmp.h>
#include <string.h>

static jmp_buf escape;
static char from[4096], to[4096];

__attribute__((noipa)) static void leave(size_t size) {
    memcpy(to + 1, from + 19, size);
    longjmp(escape, 1);
}

int main(void) {
    if (!setjmp(escape)) leave(3000);
    return 0;
}
