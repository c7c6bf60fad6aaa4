! A switch with no window has loaded a task whose stack lies a little below its own.
        .include "marks.inc"
_start: call    main
         nop
main:   save    %sp, -96, %sp
        mov     %sp, %g2
        mov     %fp, %g3
        call    start
         nop
        call    resume
         nop
start:  mov     %o7, %g4
        sub     %sp, 4000, %sp
        clr     %fp
        set     task - 8, %o7
        in_transit                      ! its return address leads to the start of a function
        retl
         nop
        function task
        call    back
         nop
        frames  1
        exit
back:   mov     %sp, %g5
        mov     %o7, %g6
        mov     %g2, %sp
        mov     %g3, %fp
        mov     %g4, %o7
        retl
         nop
resume: mov     %g5, %sp
        clr     %fp
        in_transit                      ! a stack waits at that sp
        mov     %g6, %o7
        retl
         nop
