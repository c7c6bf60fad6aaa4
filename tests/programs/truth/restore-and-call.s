! A task starts with a `restore` onto its stack, and then makes a call.
        .include "marks.inc"
_start: call    start
         nop
start:  save    %sp, -96, %sp
        sub     %sp, 4000, %fp
        restore
        in_transit
        call    task
         nop
task:   frames  2
        exit
