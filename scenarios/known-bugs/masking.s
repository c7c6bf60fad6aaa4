! Masks interrupts with `mask`, and prints a register that has lived through it.

        .global main
main:   save    %sp, -96, %sp
        mov     'k', %l0
masking:
        call    mask
         nop
masked:
        set     0x80000100, %g1
        st      %l0, [%g1]
        ret
         restore
