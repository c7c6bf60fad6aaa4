! Exits with 7 * 7. square has a window and a local, and multiply is a leaf with neither.
        .global main
main:   save    %sp, -96, %sp
        call    square
         mov    7, %o0
        ret
         restore %o0, 0, %o0

square: save    %sp, -104, %sp
        st      %i0, [%fp-4]
        mov     %i0, %o0
        call    multiply
         ld     [%fp-4], %o1
        ret
         restore %o0, 0, %o0

multiply:
        retl
         smul   %o0, %o1, %o0
