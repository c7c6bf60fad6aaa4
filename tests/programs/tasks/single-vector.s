! Single-vector trapping: every trap comes to one place, which finds its handler in a table.
        .text
        .align  4096
vector: rd      %tbr, %l3
        srl     %l3, 2, %l3
        and     %l3, 0x1c, %l3
        set     handlers, %l4
        ld      [%l4 + %l3], %l4
        jmp     %l4
         rd     %psr, %l0

        .global _start
        .type   _start, #function
_start: set     vector, %g1
        wr      %g1, %tbr
        set     1 << 13, %g1
        wr      %g1, %asr17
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
        ta      1
        ta      2
        ret
         restore
        .size   main, . - main

! This one calls, so its frame is walked from its callee too.
        .type   calls, #function
calls:  sub     %fp, 96, %sp
        call    service
         nop
        jmp     %l2
         rett   %l2 + 4
        .size   calls, . - calls

! This one leaves through another pointer, so no path in its code leads to a `rett`.
        .type   passes_on, #function
passes_on:
        set     handlers, %l4
        ld      [%l4], %l4
        jmp     %l4
         nop
        .size   passes_on, . - passes_on

        .type   leaves, #function
leaves: jmp     %l2
         rett   %l2 + 4
        .size   leaves, . - leaves

        .type   service, #function
service:
        retl
         nop
        .size   service, . - service

        .data
        .align  4
handlers:
        .word   leaves, calls, passes_on
