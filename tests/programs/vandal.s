! From the bottom of a recursion, changes the outer frames in each way that a sweep must notice,
! and then changes them back.
        .section .patched, "awx"
        .global _start
_start: call    down
         mov    12, %o0

        .type   down, #function
down:   save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      bottom
         mov    %i0, %l0
site:   call    down
         nop
        ret
         restore

bottom: ta      3
        mov     %fp, %l1
        .rept   8
        ld      [%l1 + 56], %l1         ! the save area of an outer frame
        .endr

by_store:
        ld      [%l1 + 60], %l2
        st      %g0, [%l1 + 60]
        nop
        st      %l2, [%l1 + 60]

by_system_call:
        ld      [%l1], %l2
        mov     %l1, %o0
        mov     4, %o1
        clr     %o2
        mov     347, %g1                ! getrandom
        ta      0x10
        nop
        st      %l2, [%l1]

by_patch:
        set     site, %l3
        ld      [%l3], %l2
        set     0x01000000, %l4         ! nop
        st      %l4, [%l3]
        nop
        st      %l2, [%l3]

by_spill:
        call    cramped
         nop

        ! Its save area lies over half of its caller's.
        .type   cramped, #function
cramped:
        save    %sp, -32, %sp
        mov     77, %i0
        call    deeper
         mov    10, %o0

        .type   deeper, #function
deeper: save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    deeper
         nop
1:      mov     1, %g1
        ta      0x10
