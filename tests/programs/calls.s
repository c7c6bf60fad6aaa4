! Eleven instructions. Frames 1 and 2 share a window at the three that are marked.
        .global _start
_start: call    outer
         nop
        mov     1, %g1
        ta      0x10
        .type   outer, #function
outer:  save    %sp, -96, %sp   ! shared
        call    leaf
         nop
        ret
         restore
        .type   leaf, #function
leaf:   retl                    ! shared
         nop                    ! shared
