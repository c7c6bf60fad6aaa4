! bsearch(key, base, count, size, compare)
bsearch:
        save    %sp, -24 * .Lword, %sp
        clr     %l0                     ! the items from %l0 up to %i2 are left
1:      cmp     %l0, %i2
        bgeu,a  2f
         clr    %l2
        add     %l0, %i2, %l1
        srl     %l1, 1, %l1
        umul    %l1, %i3, %l2
        add     %i1, %l2, %l2
        mov     %i0, %o0
        call    %i4
         mov    %l2, %o1
        cmp     %o0, 0
        bl,a    1b
         mov    %l1, %i2
        bg,a    1b
         add    %l1, 1, %l0
2:      ret
         restore %l2, 0, %o0
        .type   bsearch, #function
        .size   bsearch, . - bsearch
