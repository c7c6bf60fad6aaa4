! return differs(1, 2, 3, 4, 5, 6, (struct empty){}, 42);
        .global main
main:   save    %sp, -192, %sp
        mov     1, %o0
        mov     2, %o1
        mov     3, %o2
        mov     4, %o3
        mov     5, %o4
        mov     6, %o5
        mov     42, %l0
        call    differs
         stx    %l0, [%sp + 2047 + 176]
        ret
         restore %o0, 0, %o0
