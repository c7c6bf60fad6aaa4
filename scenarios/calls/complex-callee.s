! int differs(_Complex int z, int tail) { return __real__ z + __imag__ z + tail != 6; }
        .global differs
differs:
        add     %o0, %o1, %o0
look:   add     %o0, %o2, %o0
        cmp     %o0, 6
        bne,a   1f
         mov    1, %o0
        clr     %o0
1:      retl
         nop
