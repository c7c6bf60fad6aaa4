! Two tasks yield in a delay slot. The handler calls a dispatcher on an interrupt stack, which
! returns from the trap into the other task. The interrupt stack lies below both, and then above.
        .include "traps.inc"
main:   set     0x40080000, %g2         ! the other task's sp, %o7, pc and %o5
        set     task, %g4
        set     0x40040000, %g5         ! the interrupt stack
        call    yield
         mov    %sp, %g7
        suspended 1
        set     0x40200000, %g5
        call    yield
         nop
        ta      0
        function task
        suspended_at_g7
1:      call    yield
         nop
        ba,a    1b
yield:  mov     %o7, %o5
        call    resumed
         ta     8
        jmp     %o5 + 8
         nop
resumed:
        frames  3
        jmp     %o7 + 8
         nop
handler:
        call    dispatch
         mov    %g5, %sp
        nop
dispatch:
        mov     %fp, %l3
        mov     %i7, %l4
        mov     %i5, %l6
        mov     %g4, %l5
        mov     %g2, %fp
        mov     %g3, %i7
        mov     %g6, %i5
        mov     %l6, %g6
        mov     %l3, %g2
        mov     %l4, %g3
        mov     %l2, %g4
        jmp     %l5
         rett   %l5 + 4
