! inner flushes the windows, as a collector or a profiler must before it reads the stack.
        .global _start
_start: call    outer
         nop
        mov     1, %g1                  ! exit
        ta      0x10

outer:  save    %sp, -96, %sp
        mov     42, %l0
        call    inner
         nop
        ret
         restore %l0, 0, %o0

inner:  save    %sp, -96, %sp
before_flush:
        ta      3
after_flush:
        ret
         restore
