! Frame shapes of the 64-bit ABI, where %sp and %fp are 2047 below the addresses they stand for.
        .global _start
_start: call    main
         nop
        mov     1, %g1                  ! exit
        ta      0x6d

main:   save    %sp, -192, %sp
call_framed:
        call    framed
         mov    5, %o0
        call    leaf_with_locals
         nop
        call    early_exit
         mov    0, %o0
        call    early_exit
         mov    1, %o0
        call    tail_by_branch
         nop
        call    dynamic
         mov    48, %o0
        call    big
         nop
        mov     77, %g1
        stx     %g1, [%sp+2047+176]     ! the seventh argument
        call    seventh
         nop
        ret
         restore %g0, 0, %o0

leaf:   retl
         add    %o0, 1, %o0

framed: save    %sp, -176, %sp
framed_body:
        return  %i7+8
framed_returned:
         nop

leaf_with_locals:
        sub     %sp, 208, %sp
locals_taken:
        stx     %o0, [%sp+2047+176]
        retl
         add    %sp, 208, %sp

! It takes a window on one path only.
early_exit:
        brz,a,pn %o0, no_window
         mov    -1, %o0
        save    %sp, -176, %sp
with_window:
        ret
         restore
no_window:
        retl
         nop

tail_by_branch:
        ba,pt   %xcc, leaf
         mov    3, %o0

dynamic:
        save    %sp, -176, %sp
        sub     %sp, %i0, %sp
dynamic_after:
        ret
         restore

! Too big for one immediate, so it grows in two steps.
big:    save    %sp, -4096, %sp
big_half:
        add     %sp, -4096, %sp
big_body:
        ret
         restore

seventh:
        save    %sp, -176, %sp
seventh_body:
        ldx     [%fp+2047+176], %i0
        ret
         restore

        .type   leaf, #function
