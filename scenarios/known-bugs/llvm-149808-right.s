! Leaves the sp alone around the call.
        .global look_up
        .type   look_up, #function
look_up:
        save    %sp, -176, %sp
        sub     %sp, 32, %sp            ! alloca
        call    tls_get_addr
         nop
        ld      [%o0], %i0
        ret
         restore
