! A routine with no window makes a call, and so loses its %o7. Its `retl` comes back into itself.
        .include "marks.inc"
_start: call    routine
         clr    %g2
routine:
        call    leaf
         nop
        frames  2
        tst     %g2
        bne     1f
         inc    %g2
        retl
         nop
1:      exit
leaf:   retl
         nop
