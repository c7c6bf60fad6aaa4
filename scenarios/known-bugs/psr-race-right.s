! Masks interrupts in a trap handler, where nothing comes between the read and the write.

PSR_PIL = 0xf00

        .global mask, on_trap
mask:   ta      3
        retl
         nop

on_trap:
        or      %l0, PSR_PIL, %l0
        wr      %l0, %psr
        jmp     %l2
         rett   %l2 + 4
