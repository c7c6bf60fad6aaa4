! Masks interrupts by reading %psr and writing it back, with traps on between the two.

PSR_PIL = 0xf00

        .global mask, on_trap
mask:   rd      %psr, %o0
        or      %o0, PSR_PIL, %o0
write:  wr      %o0, %psr
        retl
         nop

on_trap:
        ta      0
