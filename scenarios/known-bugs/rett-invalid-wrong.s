! Picks a handler of kernel.s.
        .global on_trap
on_trap:
        ba,a    flush_with_no_fill
