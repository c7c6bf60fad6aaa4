! A fiber's stack is a local array. Another fiber jumps past it, into an older frame of its owner.
        .include "marks.inc"
_start: call    outer
         nop
outer:  save    %sp, -96, %sp
        mov     %sp, %g2
        mov     %fp, %g3
        mov     %i7, %g4
        call    owner
         nop
        nop
caught: frames  2
        exit
owner:  save    %sp, -2048, %sp
        set     local - 8, %o1
        call    start
         add    %sp, 1024, %o0
start:  mov     %o0, %sp
        clr     %fp
        mov     %o1, %o7
        retl
         nop
        function local
        suspended 1                     ! its owner's
        set     other - 8, %o1
        call    start
         sub    %sp, 4000, %o0
        .skip   8
        function other
        mov     %g3, %fp
        mov     %g4, %i7
        set     caught, %g1
        jmp     %g1
         mov    %g2, %sp
