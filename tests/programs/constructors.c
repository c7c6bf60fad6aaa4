/* Has every kind of function that runs before main or after it. */
#include <stdio.h>
#include <stdlib.h>

#define SAYS(name) static void name(void) { puts(#name); }
#define IN(name) __attribute__((section(name), used, aligned(sizeof (void *))))
typedef void (*function)(void);

__attribute__((constructor)) SAYS(plain)
__attribute__((constructor(300))) SAYS(later)
__attribute__((constructor(200))) SAYS(sooner)
__attribute__((destructor)) SAYS(plain_end)
__attribute__((destructor(300))) SAYS(sooner_end)
__attribute__((destructor(200))) SAYS(later_end)
SAYS(before_all) SAYS(old_a) SAYS(old_b) SAYS(old_250) SAYS(old_end_a) SAYS(old_end_b) SAYS(handler)

IN(".preinit_array") static function early[] = { before_all };
IN(".ctors") static function old[] = { old_a, old_b };
IN(".ctors.65285") static function ranked[] = { old_250 };
IN(".dtors") static function old_ends[] = { old_end_a, old_end_b };

void in_init(void) { puts("in_init"); }
void in_fini(void) { puts("in_fini"); }
asm(".pushsection .init; call in_init; nop; .section .fini; call in_fini; nop; .popsection");

int main(int argc, char **argv) {
    atexit(handler);
    printf("main %d %s\n", argc, argv[1]);
    return 5;
}
