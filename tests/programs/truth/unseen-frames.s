! Control returns into frames that were never called, as into a stack that was read from a file.
        .include "marks.inc"
_start: call    load
         nop
load:   sub     %sp, 4000, %sp
        add     %sp, 96, %fp
        set     1f, %o7
        retl
         nop
1:      call    load
         nop
        unknown
        exit
