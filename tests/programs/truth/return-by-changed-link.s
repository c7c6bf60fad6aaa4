! 64-bit: the delay slot of `return` is already in the caller's window, wherever it leads.
        .include "marks.inc"
_start: call    smashed
         nop
        nop
        nop
1:      call    deoptimized
         nop
smashed:
        save    %sp, -192, %sp
        set     1b - 8, %i7
        return  %i7 + 8
         in_transit
deoptimized:
        save    %sp, -192, %sp
        set     deopt_handler - 8, %i7
        return  %i7 + 8
         frames 2
deopt_handler:
        mov     1, %g1
        clr     %o0
        ta      0x6d
