! 1 + 2 + 3 + 4, by a recursion that is deeper than a small register file.
        .global main
main:   save    %sp, -96, %sp
        call    sum
         mov    4, %o0
        ret
         restore %o0, 0, %o0

sum:    save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      bottom
         nop
        call    sum
         nop
        add     %i0, %o0, %i0
bottom: ret
         restore
