! A stub pops its caller's frame as well as its own, and builds a larger one in its place.
        .include "marks.inc"
_start: call    method
         nop
method: save    %sp, -96, %sp
        call    stub
         nop
        nop
stub:   save    %sp, -96, %sp
        restore
        restore
        save    %sp, -192, %sp
        in_transit
        exit
