! fib(12), the slow way: 465 calls.
        .global main
main:   save    %sp, -96, %sp
        call    fib
         mov    12, %o0
        ret
         restore %o0, 0, %o0

fib:    save    %sp, -96, %sp
        cmp     %i0, 2
        bl      done
         nop
        call    fib
         sub    %i0, 1, %o0
        mov     %o0, %l0
        call    fib
         sub    %i0, 2, %o0
        add     %l0, %o0, %i0
done:   ret
         restore
