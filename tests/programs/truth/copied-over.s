! Two stacks take turns at the same addresses, and wait at the same call and sp.
        .include "marks.inc"
_start: save    %sp, -96, %sp
        call    shallow
         clr    %g5
        mov     1, %g5
        call    deep
         nop
shallow:
        save    %sp, -192, %sp
        call    middle
         nop
        tst     %g5
        bne     again
         nop
        ret
         restore
again:  call    start                   ! where the deep stack had a frame
         add    %fp, -96, %o0
deep:   save    %sp, -96, %sp
        call    1f
         nop
        nop
1:      save    %sp, -96, %sp
        call    middle
         nop
        nop
middle: save    %sp, -96, %sp
        call    swap
         nop
        frames  3
        ret
         restore
! Copies three frames to the buffer or, with %g5 set, back from it.
swap:   save    %sp, -96, %sp
        ta      3
        set     buffer, %l0
        mov     %fp, %l1
        tst     %g5
        be      1f
         mov    288, %l2
        mov     %l0, %l1
        mov     %fp, %l0
1:      subcc   %l2, 4, %l2
        ld      [%l1 + %l2], %l3
        bne     1b
         st     %l3, [%l0 + %l2]
        ret
         restore
start:  mov     %o0, %sp
        clr     %fp
        set     task - 8, %o7
        retl
         nop
        function task
        frames  1
        exit
        .bss
        .align  8
buffer: .skip   288
