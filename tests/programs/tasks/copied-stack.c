/* A continuation made by copying the stack to the heap and back. */
#include <stdio.h>
#include <string.h>
static char copy[4096], *base, *volatile low; static volatile int n, resumed;
__attribute__((noinline)) void keep(char *sp) { __asm__ volatile("ta 3" ::: "memory"); low = sp; memcpy(copy, sp, base - sp); }
__attribute__((noinline)) void put_back(void) { __asm__ volatile("ta 3" ::: "memory"); memcpy(low, copy, base - low); }
__attribute__((noinline)) void swap(int back) {
    char *sp;
    __asm__ volatile("mov %%sp, %0" : "=r"(sp));
    if (!back) { keep(sp); n++; return; }
    __asm__ volatile("ta 3\n add %%sp, %0, %%sp\n add %%fp, %0, %%fp" : : "r"(low - sp) : "memory");
    put_back();
    n++;
}
__attribute__((noinline)) void deep(int d) { if (d) deep(d - 1); else swap(0); n++; }
__attribute__((noinline)) void done(void) { n++; }
__attribute__((noinline)) void outer(void) { deep(3); if (!resumed++) swap(1); n++; }
int main(void) { base = __builtin_frame_address(0); outer(); done(); printf("%d\n", n); }
