! struct pair get(void), as if the struct held integers.
        .global get
get:    setx    pair, %g1, %o1
        retl
         ldx    [%o1], %o0

        .data
        .align  8
pair:   .word   0x3f800000, 0x40000000  ! 1.0f, 2.0f
