! Each mark is one instruction that does nothing, and says what is true as it is reached.
        .macro  frames count            ! the stack is whole, and has this many frames
        sethi   0x10000 + \count, %g0
        .endm
        .macro  in_transit
        sethi   0x20000, %g0
        .endm
        .macro  unknown                 ! its older frames were never seen
        sethi   0x30000, %g0
        .endm
        .macro  callers_l0 value        ! the caller has this in %l0
        sethi   0x40000 + \value, %g0
        .endm
        .macro  suspended count         ! this many other stacks can be resumed
        sethi   0x50000 + \count, %g0
        .endm
        .macro  suspended_at_g7         ! the one that was left last has its sp in %g7
        sethi   0x60000, %g0
        .endm
        .macro  saved_slots bits        ! the switch put these of its registers in its save area
        sethi   0x70000 + \bits, %g0
        .endm

        .macro  function name
        .type   \name, #function
\name:
        .endm
        .macro  exit
        mov     1, %g1
        clr     %o0
        ta      0x10
        .endm
        .global _start
