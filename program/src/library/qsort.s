! qsort(base, count, size, compare), by insertion. It is real code because it calls the program.
qsort:  save    %sp, -24 * .Lword, %sp
        mov     %i0, %l0                ! the last item that is in order
1:      deccc   %i1
        ble     4f
         add    %l0, %i2, %l0
        mov     %l0, %l1                ! the item that is sinking
2:      cmp     %l1, %i0
        be      1b
         sub    %l1, %i2, %o0
        call    %i3
         mov    %l1, %o1
        cmp     %o0, 0
        ble     1b
         mov    %i2, %l2
3:      dec     %l1                     ! exchange it with the one before, from the last byte down
        ldub    [%l1], %l3
        ldub    [%l1 + %i2], %l4
        stb     %l4, [%l1]
        deccc   %l2
        bg      3b
         stb    %l3, [%l1 + %i2]
        ba,a    2b
4:      ret
         restore
        .type   qsort, #function
        .size   qsort, . - qsort
