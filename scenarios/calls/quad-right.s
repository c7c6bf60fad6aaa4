! int differs(long double x) { return x != 7.0L; }
        .global differs
differs:
        save    %sp, -96, %sp
        ldd     [%i0], %l0
        ldd     [%i0 + 8], %l2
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
