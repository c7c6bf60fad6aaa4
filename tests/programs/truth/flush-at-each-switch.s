! A stack that was flushed and left in place is resumed itself, and no copy of it stays behind.
        .include "marks.inc"
_start: call    main
         nop
        call    start                   ! where `main` had its frame
         add    %sp, -96, %o0
main:   save    %sp, -96, %sp
        call    switch
         nop
        frames  2
        ret
         restore
switch: ta      3
        mov     %sp, %g2
        mov     %o7, %g3
        set     fiber - 8, %o7
        set     0x10000, %g4
        retl
         sub    %sp, %g4, %sp
        function fiber
        mov     %g2, %sp
        mov     %g3, %o7
        retl
         nop
start:  mov     %o0, %sp
        set     task - 8, %o7
        retl
         nop
        function task
        frames  1
        exit
