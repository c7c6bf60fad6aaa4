! qsort(base, count, size, compare), by merging, so that equal items keep their order as in glibc.
! It is real code because it calls the program.
qsort:  save    %sp, -24 * .Lword, %sp
        umul    %i1, %i2, %i1           ! from here on, lengths and places are in bytes
        cmp     %i1, %i2
        bleu    9f
         mov    %i2, %i5                ! the length of the runs that are in order
        call    __libc_malloc
         mov    %i1, %o0
        orcc    %o0, 0, %i4             ! where they are merged
        bne     1f
         nop
        call    __libc_abort
         nop
1:      clr     %l3
        mov     %i4, %l4
2:      mov     %l3, %l0                ! the left run is %l0 to %l1, and the right %l2 to %l3
        add     %l0, %i5, %l1
        cmp     %l1, %i1
        bgu,a   .+8
         mov    %i1, %l1
        add     %l1, %i5, %l3
        cmp     %l3, %i1
        bgu,a   .+8
         mov    %i1, %l3
        mov     %l1, %l2
3:      cmp     %l0, %l1
        be      5f
         cmp    %l2, %l3
        be      4f
         add    %i0, %l0, %o0
        call    %i3
         add    %i0, %l2, %o1
        cmp     %o0, 0
        bg      6f
         nop
4:      add     %i0, %l0, %o1           ! take from the left
        ba      7f
         add    %l0, %i2, %l0
5:      be      8f
         nop
6:      add     %i0, %l2, %o1           ! take from the right
        add     %l2, %i2, %l2
7:      mov     %l4, %o0
        call    __libc_memmove
         mov    %i2, %o2
        ba      3b
         add    %l4, %i2, %l4
8:      cmp     %l3, %i1
        bne     2b
         mov    %i0, %o0
        mov     %i4, %o1
        call    __libc_memmove
         mov    %i1, %o2
        add     %i5, %i5, %i5
        cmp     %i5, %i1
        blu     1b
         nop
        call    __libc_free
         mov    %i4, %o0
9:      ret
         restore
        .type   qsort, #function
        .size   qsort, . - qsort
