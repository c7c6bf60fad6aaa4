! return differs(pair);
        .global main
main:   save    %sp, -176, %sp
        setx    pair, %g1, %l0
        ld      [%l0], %f0
        call    differs
         ld     [%l0 + 4], %f1
        ret
         restore %o0, 0, %o0

        .data
        .align  8
pair:   .word   0x3f800000, 0x40000000  ! 1.0f, 2.0f
