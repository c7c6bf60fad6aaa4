! Executes `ta 3` at each of 8 depths, and again 1 to 7 calls deeper. After a flush, that is every
! pairing of the current window with the invalid one. Prints a dot for each depth that comes back.

WINDOWS = 8

        .global main
main:   save    %sp, -96, %sp
        call    descend                 ! leaves this frame the oldest live one
         mov    WINDOWS, %o0
        clr     %l0
1:      mov     1, %l1
2:      mov     %l0, %o0
        call    dive
         mov    %l1, %o1
        cmp     %l1, WINDOWS - 1
        bne     2b
         inc    %l1
        mov     '.', %o0
        set     0x80000100, %g1
        st      %o0, [%g1]
        cmp     %l0, WINDOWS - 1
        bne     1b
         inc    %l0
        ret
         restore

! dive(calls before the first trap, calls from there to the second)
dive:   save    %sp, -96, %sp
        tst     %i0
        bne     1f
         nop
        ta      3
        orcc    %i1, 0, %i0
        be      2f
         clr    %i1
1:      mov     %i1, %o1
        call    dive
         sub    %i0, 1, %o0
2:      ret
         restore
