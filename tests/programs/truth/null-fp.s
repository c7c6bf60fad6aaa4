! A task clears its %fp, so that no walk goes past it, and calls on.
        .include "marks.inc"
_start: call    task
         nop
task:   save    %sp, -96, %sp
        clr     %fp
        call    work
         nop
work:   frames  2
        exit
