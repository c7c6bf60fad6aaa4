! An adapter lowers its caller's sp and jumps to a method, which gives the old sp back.
        .include "marks.inc"
_start: save    %sp, -96, %sp
        call    adapter
         nop
        frames  1
        exit
adapter:
        mov     %sp, %o5
        set     method, %g1
        jmp     %g1
         sub    %sp, 64, %sp
        function method
        frames  2
        save    %sp, -96, %sp
        ta      3
        mov     5, %g2
        st      %g2, [%fp]              ! below the sp with which the caller called
        callers_l0 5
        restore
        save    %sp, -192, %sp
        restore %i5, 0, %sp
        frames  2
        retl
         nop
