! A frame waits in a switch with no window, and has changed a local since its last call with one.
        .include "marks.inc"
_start: call    main
         nop
main:   save    %sp, -96, %sp
        call    callee
         mov    1, %l0
        call    switch
         mov    2, %l0
callee: save    %sp, -96, %sp
        ret
         restore
switch: .irp    pair, 0, 2, 4, 6
        std     %l\pair, [%sp + 4 * \pair]
        std     %i\pair, [%sp + 32 + 4 * \pair]
        .endr
        set     task - 8, %o7
        retl
         sub    %sp, 4000, %sp
        function task
        saved_slots 0xffff
        exit
