! Picks a handler of kernel.s.
        .global on_trap
on_trap:
        ba,a    claim_then_call
