! A return address is patched and put back. Then a method returns to a deopt handler, with the sp
! that an adapter has lowered.
        .include "marks.inc"
_start: call    outer
         nop
outer:  save    %sp, -96, %sp
        call    adapter
         nop
adapter:
        sub     %sp, 64, %sp
        save    %sp, -96, %sp
        ta      3
        ld      [%fp + 60], %g2
        set     deopt_handler - 8, %g3
        st      %g3, [%fp + 60]
        st      %g2, [%fp + 60]
        frames  3
        mov     %g3, %i7
        ret
         restore
deopt_handler:
        frames  2
        exit
