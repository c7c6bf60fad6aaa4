! struct wide { long v; } __attribute__((aligned(16)));
! int differs(int a, struct wide w) { return w.v != 42; }
        .global differs
differs:
look:   cmp     %o2, 42
        bne,a   1f
         mov    1, %o0
        clr     %o0
1:      retl
         nop
