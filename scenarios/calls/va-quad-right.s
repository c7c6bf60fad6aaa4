! int differs(int n, ...), which takes the next word for the address of a long double.
        .global differs
differs:
        save    %sp, -96, %sp
        st      %i1, [%fp + 72]
        st      %i2, [%fp + 76]
        st      %i3, [%fp + 80]
        st      %i4, [%fp + 84]
        st      %i5, [%fp + 88]
        ld      [%fp + 72], %l5
        ldd     [%l5], %l0
        ldd     [%l5 + 8], %l2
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
