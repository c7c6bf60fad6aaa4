! The model solution: sum(array, count), as a leaf routine.
        .global sum
sum:    clr     %o2
next:   deccc   %o1
        bl      done
         nop
        ld      [%o0], %o3
        add     %o2, %o3, %o2
        ba      next
         add    %o0, 4, %o0
done:   retl
         mov    %o2, %o0
