! The source of the states in delay-slot-*.json, which are captured at `slot`.

        .global _start
_start: call    outer
         nop
done:   mov     1, %g1
        ta      0x10

outer:  save    %sp, -96, %sp
        call    inner
         mov    40, %l0
        ret
         restore %o0, %l0, %o0

inner:  save    %sp, -96, %sp
        ba      1f
slot:    mov    2, %i0
        mov     9, %i0                  ! reached only if the branch is forgotten
1:      ret
         restore
