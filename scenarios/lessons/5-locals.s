! Seven arguments, and a local variable in memory.
        .global main
main:   save    %sp, -(92 + 4 + 4) & -8, %sp    ! one stack argument and one local
        mov     30, %l0
        st      %l0, [%fp - 4]          ! the local
        mov     12, %l0
        st      %l0, [%sp + 92]         ! argument 7; this example leaves 2 to 6 unused
        call    add_to
         add    %fp, -4, %o0            ! argument 1: the address of the local
        ld      [%fp - 4], %i0
        ret
         restore

add_to: save    %sp, -96, %sp
inside: ld      [%fp + 92], %l0         ! the caller's %sp is now %fp
        ld      [%i0], %l1
        add     %l0, %l1, %l1
        st      %l1, [%i0]
        ret
         restore
