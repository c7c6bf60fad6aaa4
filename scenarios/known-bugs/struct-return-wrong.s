! Returns a struct as if it were an int.
        .global make_pair
make_pair:
        save    %sp, -96, %sp
        ld      [%fp + 64], %i0
        mov     20, %l0
        mov     22, %l1
        std     %l0, [%i0]
leave:  jmp     %i7 + 8
         restore
