! `outer` calls `walk` through a register. `walk` is entered three times, and then calls `leaf`.
        .global _start
_start: call    outer
         nop
        mov     0, %o0
        mov     1, %g1
        ta      0x10
        .type   outer, #function
outer:  save    %sp, -104, %sp
        set     table, %l0
        ld      [%l0], %l0
        call    %l0
         mov    3, %o0
        cmp     %l0, 0
        bne     1f
         nop
        call    unused
         nop
1:      ret
         restore
        .type   walk, #function
walk:   save    %sp, -112, %sp
        subcc   %i0, 1, %o0
        be      2f
         nop
        call    walk
         nop
2:      call    leaf
         nop
        ret
         restore
        .type   leaf, #function
leaf:   add     %sp, -80, %sp
        retl
         add    %sp, 80, %sp
        .type   unused, #function
unused: save    %sp, -400, %sp
        ret
         restore
        .data
table:  .word   walk
