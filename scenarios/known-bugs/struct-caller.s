! Calls make_pair, which returns the struct {20, 22}, and exits with the sum.

        .global _start
_start: call    main
         nop
        mov     1, %g1
        ta      0x10

main:   save    %sp, -104, %sp
        add     %fp, -8, %l0
site:   call    make_pair
         st     %l0, [%sp + 64]
        unimp   8                       ! the size of the struct
resume: ldd     [%fp - 8], %l0
        ret
         restore %l0, %l1, %o0
