! Takes one software trap on bare metal. The trap table ends with that trap's entry.
        .global _start
        .type   _start, #function
_start: set     table, %g1
        wr      %g1, %tbr
        wr      %g0, 2, %wim
        wr      %g0, 0xfa0, %psr
        set     0x40100000, %sp
        call    main
         clr    %fp
        wr      %g0, 0xf80, %psr
        ta      0
        .size   _start, . - _start

        .type   main, #function
main:   save    %sp, -96, %sp
        set     1f, %g1
        call    %g1
         nop
        ta      1
        ret
         restore
        .size   main, . - main

        .align  4096
table:  .skip   0x800
        ta      0                       ! tt 0x80: halt
1:      retl                            ! no handler, though it follows an entry
         nop
        unimp
! tt 0x81: the test's handler follows.
