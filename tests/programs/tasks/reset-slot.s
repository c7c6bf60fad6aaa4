! The entry point is slot 0 of the trap table, and leaves it by sethi and jmp. The overflow handler
! stores a window, and then uses its locals as scratch.
        .text
        .global _start
_start: sethi   %hi(reset), %l4
        jmp     %l4 + %lo(reset)
         nop
        .skip   0x50 - 12
        sethi   %hi(spill), %l4         ! tt 5
        jmp     %l4 + %lo(spill)
         save
        nop
        ba      fill                    ! tt 6
         rd     %wim, %l3
        .skip   0x800 - 0x68
        ta      0                       ! tt 0x80: halt
        .skip   0x1000 - 0x804
        .global reset, spill, fill
reset:  set     _start, %g1
        wr      %g1, %tbr
        wr      %g0, 2, %wim
        wr      %g0, 0xfa0, %psr
        set     0x40100000, %sp
        mov     0, %fp
        call    main
         nop
        ta      0
spill:  std     %l0, [%sp]
        std     %l2, [%sp + 8]
        std     %l4, [%sp + 16]
        std     %l6, [%sp + 24]
        std     %i0, [%sp + 32]
        std     %i2, [%sp + 40]
        std     %i4, [%sp + 48]
        std     %i6, [%sp + 56]
        rd      %wim, %l3
        sll     %l3, 7, %l4
        srl     %l3, 1, %l3
        wr      %l3, %l4, %wim
        nop; nop; nop
        restore
        jmp     %l1
         rett   %l2
fill:   srl     %l3, 7, %l4
        sll     %l3, 1, %l3
        wr      %l3, %l4, %wim
        nop; nop; nop
        restore
        restore
        ldd     [%sp], %l0
        ldd     [%sp + 8], %l2
        ldd     [%sp + 16], %l4
        ldd     [%sp + 24], %l6
        ldd     [%sp + 32], %i0
        ldd     [%sp + 40], %i2
        ldd     [%sp + 48], %i4
        ldd     [%sp + 56], %i6
        save
        save
        jmp     %l1
         rett   %l2
        .type   main, #function
main:   save    %sp, -96, %sp
        call    down
         mov    9, %o0
        ret
         restore
        .size   main, . - main
        .type   down, #function
down:   save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    down
         nop
1:      ret
         restore
        .size   down, . - down
