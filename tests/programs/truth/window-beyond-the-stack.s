! The save area of a window that is older than every frame is overwritten.
        .include "marks.inc"
_start: save    %sp, -96, %sp
        call    work
         nop
work:   ta      3
        st      %sp, [%fp + 60]
        frames  2
        exit
