! return differs(pair);, as if the struct held integers.
        .global main
main:   save    %sp, -176, %sp
        setx    pair, %g1, %l0
        call    differs
         ldx    [%l0], %o0
        ret
         restore %o0, 0, %o0

        .data
        .align  8
pair:   .word   0x3f800000, 0x40000000  ! 1.0f, 2.0f
