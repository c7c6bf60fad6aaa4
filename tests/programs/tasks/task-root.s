! A task starts on a fresh stack with a null %fp, and its first function points %i7 at itself.
        .global _start
_start: ta      3
        set     top - 96, %sp
        mov     0, %fp
        set     task - 8, %o7
        retl
         nop
        .type   task, #function
task:   save    %sp, -96, %sp
        set     task, %i7
        call    work
         nop
        mov     1, %g1
        mov     0, %o0
        ta      0x10
        .size   task, . - task
        .type   work, #function
work:   retl
         nop
        .size   work, . - work
        .bss
        .align  8
        .skip   2048
top:
