! return differs(1 + 2i, 3);, with the address of the number.
        .global main
main:   save    %sp, -104, %sp
        mov     1, %l0
        mov     2, %l1
        std     %l0, [%fp - 8]
        add     %fp, -8, %o0
        call    differs
         mov    3, %o1
        ret
         restore %o0, 0, %o0
