! A kernel's switch keeps the locals elsewhere, and puts only the links in the save area.
        .include "traps.inc"
main:   save    %sp, -96, %sp
        call    switch
         nop
switch: std     %fp, [%sp + 56]
        set     task - 8, %o7
        retl
         sub    %sp, 4000, %sp
        function task
        saved_slots 0xc000
handler:
        ta      0
