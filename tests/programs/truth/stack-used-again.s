! A new task takes the stack of one that waits: first at its base, and then from within its span.
        .include "marks.inc"
_start: sub     %sp, 4000, %g2
        set     first - 8, %o1
        call    start
         mov    %g2, %o0
start:  mov     %o0, %sp
        mov     %o1, %o7
        retl
         nop
        function first
        save    %sp, -96, %sp
        set     second - 8, %o1
        call    start
         mov    %g2, %o0
        .skip   8
        function second
        suspended 1                     ! that of `_start`
        save    %sp, -96, %sp
        call    1f
         nop
        nop
1:      save    %sp, -96, %sp
        set     third - 8, %o1
        call    start
         sub    %g2, 8, %o0
        .skip   8
        function third
        save    %sp, -96, %sp
        call    1f
         nop
        nop
1:      save    %sp, -96, %sp
        suspended 1
        exit
