! Primitives. The receiver is in %l5, and the arguments are on the stack.

        .macro  each_primitive action
        .irp    name, plus, minus, less, pause, print, copy, at, at_put, value, become, become_forward, fork, yield, wait, signal, headroom, same_code, pc_data, pic_data, constituents
        \action \name
        .endr
        .endm

        .macro  list_primitive name
PRIMITIVE_\name = (. - primitives) / 4
        .word   primitive_\name
        .endm

        .section .rodata
        .align  4
primitives:
        .word   fail
        each_primitive list_primitive

        part    call_primitive
        add     %l4, %o1, %o0
        ldub    [%o0+BODY+1], %o0
        sll     %o0, 2, %o0
        set     primitives, %o1
        ld      [%o1+%o0], %o0
        goto_address %o0

succeed_if_true:
        mov     %o0, %o1
        add     %g7, TRUE, %o0
        when    %o1, ne, 0, succeed
        add     %g7, FALSE, %o0
succeed:
        sll     %l1, LOG_W, %o1
        add     %g2, %o1, %g2
        stwd    %o0, [%g2]
        goto    resume

! If an argument is a forwarder, the primitive is tried again. Otherwise its method runs.
fail:   sll     %l1, LOG_W, %l6
1:      when    %l6, e, 0, activate
        sub     %l6, W, %l6
        ldw     [%g2+%l6], %l7
        do      follow, %l7
        when    %o0, e, %l7, 1b
repair_argument:
        stwd    %o0, [%g2+%l6]
        goto    invoke

primitive_plus:
        ldw     [%g2], %o0
        if_none 1, %o0, fail
        add     %l5, %o0, %o0
        dec     %o0
        goto    succeed

primitive_minus:
        ldw     [%g2], %o0
        if_none 1, %o0, fail
        sub     %l5, %o0, %o0
        inc     %o0
        goto    succeed

primitive_less:
        ldw     [%g2], %o1
        if_none 1, %o1, fail
        mov     1, %o0
        when    %l5, l, %o1, succeed_if_true
        clr     %o0
        goto    succeed_if_true

! Does nothing, at a place that is easy to stop at.
primitive_pause:
        goto    resume

primitive_print:
        do      show, %l5
        do      show_character, 10
        goto    resume

primitive_copy:
        if_any  1, %l5, resume
        do      clone, %l5
        goto    succeed

! Puts the address of the element at `index`, from 0, in %o1.
        .macro  element index
        ldw     \index, %o1
        if_none 1, %o1, fail
        untag   %o1
        bytes_of %l5, %o2
        srl     %o2, LOG_W, %o2
        when    %o1, geu, %o2, fail
        sll     %o1, LOG_W, %o1
        add     %l5, %o1, %o1
        .endm

primitive_at:
        element [%g2]
        ldw     [%o1+BODY], %o0
        goto    succeed

primitive_at_put:
        element [%g2+W]
        ldw     [%g2], %o0
        stwd    %o0, [%o1+BODY]
        goto    succeed

! method same_code: other penultimate: boolean
primitive_same_code:
        ldw     [%g2+W], %l6
        if_any  1, %l6, fail
        format_of %l6, %o0
        when    %o0, ne, METHOD, fail
        ldw     [%g2], %o2
        sub     %o2, %g7, %o2
        sub     %o2, FALSE, %o2
        do      has_same_code, %l5, %l6
        goto    succeed_if_true
