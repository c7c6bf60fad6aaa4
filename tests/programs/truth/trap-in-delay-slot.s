! The handler does the work of a call's delay slot, and goes on at the npc.
        .include "traps.inc"
main:   call    callee
         ta     8
callee: frames  2
        ta      0
handler:
        jmp     %l2
         rett   %l2 + 4
