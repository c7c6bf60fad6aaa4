! int differs(long, long, long, long, long, long, struct empty, long last) { return last != 42; }
        .global differs
differs:
look:   ldx     [%sp + 2047 + 176], %g1
        cmp     %g1, 42
        bne,a   1f
         mov    1, %o0
        clr     %o0
1:      retl
         nop
