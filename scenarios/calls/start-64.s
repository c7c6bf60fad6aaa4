! Exits with the result of main.
        .global _start
_start: call    main
         sub    %sp, 48, %sp
        mov     1, %g1
        ta      0x6d
