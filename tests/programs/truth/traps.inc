! Turns traps on and goes to `main`. `ta 8` enters `handler`, and `ta 0` halts.
        .include "marks.inc"
_start: set     _start, %g1
        wr      %g1, %tbr
        wr      %g0, 2, %wim
        wr      %g0, 0xfa0, %psr
        set     0x40100000, %sp
        ba,a    main
        .org    0x800
        ta      0
        .org    0x880
        ba,a    handler
