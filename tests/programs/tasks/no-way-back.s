! A task starts with a null link, and a window beyond it that holds whatever was in memory. Its
! first function ends in a call that does not return, and a word of padding.
        .global _start
_start: set     top - 96, %sp
        set     0x1234, %fp
        set     0x5678, %i7
        set     first, %g1
        ld      [%g1], %g1
        jmp     %g1
         clr    %o7

        .type   task, #function
task:   save    %sp, -96, %sp
        call    finish
         nop
        nop
        .size   task, . - task

        .type   unused, #function
unused: save    %sp, -96, %sp
        ret
         restore
        .size   unused, . - unused

        .type   finish, #function
finish: mov     1, %g1
        clr     %o0
        ta      0x10
        .size   finish, . - finish

        .data
        .align  4
first:  .word   task

        .bss
        .align  8
        .skip   2048
top:
