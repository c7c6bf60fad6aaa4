! A V9 function with an `alloca` looks up a thread-local variable. The sp moves by the bytes of the
! call's stack arguments, of which there are none. The program exits with the variable.

        .global _start, look_up, tls_get_addr
_start: call    look_up
         nop
        mov     1, %g1
        ta      0x6d

        .type   tls_get_addr, #function
tls_get_addr:
        set     variable, %o0
        retl
         nop

        .data
        .align  4
variable:
        .word   42
