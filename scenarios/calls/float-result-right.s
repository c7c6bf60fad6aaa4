! struct pair get(void)
        .global get
get:    setx    pair, %g1, %o1
        ld      [%o1], %f0
        retl
         ld     [%o1 + 4], %f1

        .data
        .align  8
pair:   .word   0x3f800000, 0x40000000  ! 1.0f, 2.0f
