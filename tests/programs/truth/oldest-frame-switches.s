! The first function of a fiber goes back to the stack that started it, with no call.
        .include "marks.inc"
_start: call    main
         nop
main:   save    %sp, -96, %sp
        call    start
         nop
        frames  2
        exit
start:  mov     %sp, %g2
        mov     %o7, %g3
        set     fiber - 8, %o7
        retl
         sub    %sp, 4000, %sp
        function fiber
        frames  1
        jmp     %g3 + 8
         mov    %g2, %sp
