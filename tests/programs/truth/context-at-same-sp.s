! 64-bit: a frame saves a context. It loads that by itself, and then through a leaf.
        .include "marks.inc"
_start: call    main
         nop
main:   save    %sp, -192, %sp
        set     context, %l0
        mov     %l0, %o0
        ta      0x6e                    ! getcontext
        frames  2
        set     turns, %g4
        ld      [%g4], %g5
        inc     %g5
        st      %g5, [%g4]
        clr     %o1
        cmp     %g5, 2
        bg      1f
         mov    %l0, %o0
        tl      %icc, 0x6f              ! setcontext
        call    load
         nop
1:      mov     1, %g1
        clr     %o0
        ta      0x6d
load:   ta      0x6f
        .bss
        .align  16
context:
        .skip   1024
turns:  .skip   4
