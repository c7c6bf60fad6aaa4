! A handler points %fp at another stack, enters that window and comes back, and then calls.
        .include "traps.inc"
main:   ta      8
        ta      0
handler:
        mov     %fp, %l3
        sub     %fp, 4000, %fp
        restore
        save
        mov     %l3, %fp
        call    service
         sub    %fp, 96, %sp
        jmp     %l2
         rett   %l2 + 4
service:
        frames  3
        retl
         nop
