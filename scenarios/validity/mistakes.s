! Common mistakes. The number of arguments picks one.
        .global _start
_start: ld      [%sp+64], %g1           ! argc
        set     mistakes - 4, %g2
        sll     %g1, 2, %g1
        ld      [%g2+%g1], %g1
        call    %g1
         nop
        mov     1, %g1                  ! exit
        ta      0x10

        .global unrounded, cramped, forgetful, endless, null_call, either
unrounded:
        save    %sp, -92, %sp           ! 92 is not rounded up to 96
unrounded_body:
        ret
         restore

cramped:
        save    %sp, -32, %sp           ! a spill needs 64 bytes
cramped_body:
        ret
         restore

forgetful:
        call    helper                  ! with no save, this overwrites %o7
         nop
        retl
         nop

endless:
        save    %sp, -4096, %sp
        call    endless
         nop

null_call:
        save    %sp, -96, %sp
        call    %g0
         nop

either: tst     %o0
        be      either_way
         nop
        save    %sp, -96, %sp
either_way:
        ba      either_way              ! the code cannot tell whether it has a window
         nop

helper: retl
         nop

        .section .rodata
        .align  4
mistakes:
        .word   unrounded, cramped, forgetful, endless, null_call, either
