! Twelve windows deep: _start, main and ten of recurse, each with its argument in %l0.
! It exits with their sum, 10 + 9 + ... + 1 = 55.
        .global _start
_start: call    main
         nop
        mov     1, %g1                  ! exit
        ta      0x10

main:   save    %sp, -96, %sp
        call    recurse
         mov    10, %o0
        ret
         restore %o0, 0, %o0

recurse:
        save    %sp, -96, %sp
        mov     %i0, %l0
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    recurse
         nop
        ret
         restore %o0, %l0, %o0
1:      call    bottom
         nop
        ret
         restore %o0, %l0, %o0

bottom: retl
         clr    %o0
