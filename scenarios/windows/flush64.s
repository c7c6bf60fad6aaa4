! inner flushes the windows, as a collector or a profiler must before it reads the stack.
        .global _start
_start: call    outer
         nop
        mov     1, %g1                  ! exit
        ta      0x6d

outer:  save    %sp, -176, %sp
        mov     42, %l0
        call    inner
         nop
        ret
         restore %l0, 0, %o0

inner:  save    %sp, -176, %sp
before_flush:
        flushw
after_flush:
        ret
         restore
