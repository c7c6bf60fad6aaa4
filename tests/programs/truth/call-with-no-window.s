! A routine with no window makes a call, so two frames wait at one sp. A jump comes back to the second.
        .include "marks.inc"
_start: call    routine
         nop
routine:
        call    callee
         nop
        frames  2
        exit
        nop
callee: save    %sp, -96, %sp
        call    jump
         nop
        nop
jump:   restore
        retl
         nop
