! Output, and the end of the program.

        .macro  system_call number
        mov     \number, %g1
        ta      0x10 + (W / 8) * 0x5d
        .endm

! %o1 and %o2 are a message and its length.
        part    abort
        mov     1, %o0
        system_call 4
        mov     1, %o0
        system_call 1
quit:   clr     %o0
        system_call 1

        .data
character: .nword 0

        leaf    show_character
        set     character, %o1
        stb     %o0, [%o1]
        mov     1, %o2
        mov     1, %o0
        system_call 4
        retl
         nop

        routine show_digits
        .if W == 8
        udivx   %i0, 10, %l0
        mulx    %l0, 10, %l1
        .else
        wr      %g0, %y
        nop; nop; nop
        udiv    %i0, 10, %l0
        umul    %l0, 10, %l1
        .endif
        when    %l0, e, 0, 1f
        do      show_digits, %l0
1:      sub     %i0, %l1, %o0
        add     %o0, 48, %o0
        do      show_character
        leave

! (value) An array shows its elements, a method its selector, a class its name, and any other
! object its class's name.
        routine show
        do      follow, %i0
        mov     %o0, %i0
        if_none 1, %i0, 2f
        untag   %i0
        when    %i0, ge, 0, 1f
        do      show_character, 45
        neg     %i0
1:      do      show_digits, %i0
        leave
2:      format_of %i0, %l0
        bytes_of %i0, %l1
        add     %i0, BODY, %l2
        when    %l0, ne, BYTES, 3f
        mov     %l1, %o2
        mov     %l2, %o1
        mov     1, %o0
        system_call 4
        leave
3:      when    %l0, ne, METHOD, 4f
        do      method_header, %i0
        add     %l2, %o1, %l2
        ldw     [%l2-2*W], %o0
        goto    6f
4:      ldw     [%i0+CLASS], %l0
        special ARRAY_CLASS, %o0
        when    %l0, e, %o0, 7f
        ldw     [%o0+CLASS], %o0
        when    %l0, ne, %o0, 5f
        mov     %i0, %l0
5:      ldw     [%l0+CLASS_NAME], %o0
6:      do      show
        leave
7:      do      show_character, 40
        add     %l2, %l1, %l1
        when    %l2, e, %l1, 9f
8:      ldw     [%l2], %o0
        do      show
        add     %l2, W, %l2
        when    %l2, e, %l1, 9f
        do      show_character, 32
        goto    8b
9:      do      show_character, 41
        leave
