! A result that is too large for a register.
        .global main
main:   save    %sp, -(92 + 8) & -8, %sp
        add     %fp, -8, %l0            ! room for two words
the_call:
        call    make_pair
         st     %l0, [%sp + 64]
        unimp   8                       ! the size expected; it must never run
back:   ld      [%fp - 8], %l0
        ld      [%fp - 4], %l1
        ret
         restore %l0, %l1, %o0

make_pair:
        save    %sp, -96, %sp
inside: ld      [%fp + 64], %i0
        mov     40, %l0
        st      %l0, [%i0]
        mov     2, %l0
        st      %l0, [%i0 + 4]
        jmp     %i7 + 12                ! past the call, its slot and the size
         restore
