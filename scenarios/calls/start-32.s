! Exits with the result of main.
        .global _start
_start: call    main
         sub    %sp, 32, %sp
        mov     1, %g1
        ta      0x10
