! return differs(1 + 2i, 3);
        .global main
main:   save    %sp, -96, %sp
        mov     1, %o0
        mov     2, %o1
        call    differs
         mov    3, %o2
        ret
         restore %o0, 0, %o0
