! return differs(1, 7.0L);
        .global main
main:   save    %sp, -112, %sp
        set     0x4001c000, %l0
        clr     %l1
        std     %l0, [%fp - 16]
        st      %g0, [%fp - 8]
        st      %g0, [%fp - 4]
        mov     1, %o0
        call    differs
         add    %fp, -16, %o1
        ret
         restore %o0, 0, %o0
