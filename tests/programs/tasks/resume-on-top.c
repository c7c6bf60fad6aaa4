/* hop(to, fn) resumes a context. With fn it jumps there, and fn returns to the resumed call. */
#include <stdio.h>
void *hop(void *to, void *(*fn)(void *)), *prepare(char *top, void (*fn)(void *));
__asm__(".text\n .global hop\n .type hop,#function\n"
        "hop: save %sp,-192,%sp\n stx %i7,[%sp+2047+176]\n stx %fp,[%sp+2047+184]\n flushw\n mov %sp,%g1\n mov %i0,%sp\n"
        " ldx [%sp+2047+184],%fp\n ldx [%sp+2047+176],%i7\n brnz %i1,1f\n nop\n ret\n restore %g1,0,%o0\n"
        "1: restore %g1,0,%o0\n jmp %o1\n nop\n .size hop,.-hop\n"
        ".global prepare\n .type prepare,#function\n"
        "prepare: sub %o0,384,%o0\n stx %o1,[%o0+192]\n stx %g0,[%o0+192+112]\n rd %pc,%g1\n add %g1,20,%g1\n stx %g1,[%o0+176]\n"
        " add %o0,192-2047,%g1\n stx %g1,[%o0+184]\n retl\n sub %o0,2047,%o0\n" /* rd + 28 is the next instruction */
        " call %l0\n nop\n unimp\n .size prepare,.-prepare\n");
volatile int n;
static char stack[16384] __attribute__((aligned(16)));
__attribute__((noinline)) void *yield(void *c) { c = hop(c, 0); n++; return c; }
static void co(void *c) { for (;;) c = yield(c); }
__attribute__((noinline)) void *extra(void *c) { n += 10; return c; }
__attribute__((noinline)) void done(void) { n++; }
int main(void) { void *c = hop(prepare(stack + sizeof stack, co), 0); hop(c, extra); done(); printf("%d\n", n); }
