! A switch with no window has loaded a new task, whose first function has no symbol.
        .include "marks.inc"
_start: call    main
         nop
main:   save    %sp, -96, %sp
        call    flat
         nop
flat:   sub     %sp, 96, %sp
        mov     %o7, %i7
        add     %sp, 96, %fp
        clr     %o7
        frames  3                       ! %i7 has the return address
        call    leaf
         clr    %i7
        frames  3                       ! %o7 is left from its own call
        call    start
         frames 3
leaf:   retl
         nop
start:  sub     %sp, 4000, %sp
        clr     %fp
        set     1f - 8, %o7
        in_transit
        retl
         in_transit
1:      frames  1
        exit
