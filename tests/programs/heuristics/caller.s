! Calls `first`, which a test adds, through a pointer. Its address stays in %g2.
        .global _start
        .type   _start, #function
_start: call    main
         nop
        mov     1, %g1
        ta      0x10
        .size   _start, . - _start

        .type   main, #function
main:   save    %sp, -96, %sp
        set     first, %g2
        call    %g2
         nop
        ret
         restore
        .size   main, . - main
