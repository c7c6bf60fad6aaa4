! Each way for a routine with no window to start a task on another stack.
        .include "marks.inc"
_start: set     0x200000, %g2
        call    by_jump
         nop
by_jump:
        sub     %sp, %g2, %sp           ! to a function
        set     first, %g1
        jmp     %g1
         clr    %o7
        function first
        frames  1
        call    by_return
         nop
by_return:
        sub     %sp, %g2, %sp           ! to a place with no symbol
        set     1f - 8, %o7
        retl
         nop
1:      frames  1
        call    upwards
         nop
upwards:
        add     %sp, 4000, %sp          ! to such a place, above the caller's sp
        set     1f, %g1
        jmp     %g1
         clr    %o7
1:      frames  1
        exit
