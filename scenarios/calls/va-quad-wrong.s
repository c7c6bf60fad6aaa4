! int differs(int n, ...), which takes the next four words for a long double.
        .global differs
differs:
        save    %sp, -96, %sp
        st      %i1, [%fp + 72]
look:   st      %i2, [%fp + 76]
        st      %i3, [%fp + 80]
        st      %i4, [%fp + 84]
        st      %i5, [%fp + 88]
        ld      [%fp + 72], %l0
        ld      [%fp + 76], %l1
        ld      [%fp + 80], %l2
        ld      [%fp + 84], %l3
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
