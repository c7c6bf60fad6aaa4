! Takes its one argument in a register for one byte on the stack.
        .global look_up
        .type   look_up, #function
look_up:
        save    %sp, -176, %sp
        sub     %sp, 32, %sp            ! alloca
lowering:
        add     %sp, -1, %sp
        call    tls_get_addr
         nop
        inc     %sp
        ld      [%o0], %i0
        ret
         restore
