! int differs(long double x) { return x != 7.0L; }, with x in four registers.
        .global differs
differs:
        save    %sp, -96, %sp
        mov     %i0, %l0
look:   mov     %i1, %l1
        mov     %i2, %l2
        mov     %i3, %l3
        set     0x4001c000, %l4
        xor     %l0, %l4, %l0
        or      %l0, %l1, %l0
        or      %l0, %l2, %l0
        orcc    %l0, %l3, %g0
        bne,a   1f
         mov    1, %i0
        clr     %i0
1:      ret
         restore
