! Lazy become. An object turns into a forwarder, and only what is read with no barrier is repaired
! at once: the stack zone and, if a method became another, the machine code and the caches.

        part    primitive_become_forward
        clr     %l6
        goto    1f
primitive_become:
        mov     1, %l6                  ! two-way
1:      ldw     [%g2], %l7
        or      %l5, %l7, %o0
        if_any  1, %o0, fail
        when    %l5, e, %l7, fail
        ldw     [%l5+INFO], %o0
        ldw     [%l7+INFO], %o1
        and     %o0, FORMAT|PINNED, %l3
        and     %o1, FORMAT|PINNED, %o1
        when    %l3, ne, %o1, fail
        if_any  PINNED, %l3, fail
        add     %g2, W, %g2
become_begins:
        .if EAGER
        goto    become_eagerly
        .endif
        when    %l3, ne, METHOD, 2f
        do      drop_outdated_code, %l5, %l7, %l6
2:      when    %l6, e, 0, 3f
        do      clone, %l5
        mov     %o0, %l6
        do      clone, %l7
        mov     %o0, %l2
        do      forward, %l7, %l6
        mov     %l2, %l7
3:      do      forward, %l5, %l7
        when    %l3, ne, METHOD, scan_begins
        do      follow_machine_code
        do      flush_method_cache
scan_begins:
        when    %l3, ne, METHOD, 5f
        do      follow, %l4
        mov     %o0, %l4
        do      follow_current_method
5:      do      follow_stack_zone
become_done:
        goto    resume

! (object, target)
        leaf    forward
        stwd    %o1, [%o0+CLASS]
        ldw     [%o0+INFO], %o1
        andn    %o1, FORMAT, %o1
        or      %o1, FORWARDER, %o1
        retl
         stwd   %o1, [%o0+INFO]

        routine follow_current_method
        do      follow, %g5
        sub     %o0, %g5, %l0
        mov     %o0, %g5
        if_none 1, %g4, 1f
        add     %g4, %l0, %g4
1:      leave

! %l0 page, %l1 fp, %l2 the address of its ip, or 0 for the ip register; %l3 flags, %l4 method.
        routine follow_stack_zone
        get     active_page, %i0
        stwd    %g2, [%i0+HEAD_SP]
        stwd    %g3, [%i0+HEAD_FP]
        each_page %l0
1:      ldw     [%l0+HEAD_FP], %l1
        when    %l1, e, 0, 6f
        clr     %l2
        when    %l0, e, %i0, 2f
        ldw     [%l0+HEAD_SP], %l2
2:      do      inspect, %l1
        mov     %o0, %l3
        mov     %o1, %l4
        .if MISTAKE == WRONG_RECEIVER_SLOT
        add     %l1, RECEIVER, %o2
        .endif
        do      follow_slot, %o2
        do      stacked_receiver, %l1
        do      follow_slot
        if_none HAS_CONTEXT, %l3, 3f
        add     %l1, CONTEXT, %o0
        do      follow_slot
3:      do      follow, %l4
        sub     %o0, %l4, %l5
        mov     %o0, %l4
        when    %l5, e, 0, 4f
        do      rebase, %l1, %l2, %l5
4:      do      method_header, %l4
        add     %l4, %o1, %l5
5:      sub     %l5, W, %l5
        add     %l5, BODY, %o0
        do      follow_slot
        add     %l4, W, %o0
        when    %l5, gu, %o0, 5b
        add     %l1, CALLER_IP, %l2
        ldw     [%l1+CALLER_FP], %l1
        when    %l1, ne, 0, 2b
        ldw     [%l0+PAGE_HIGH], %l1
        sub     %l1, W, %o0
        do      follow_slot
        sub     %l1, 2*W, %o0
        do      follow_slot
6:      next_page %l0, 1b
        leave

! (fp, the address of its ip, distance) for a frame whose method has moved.
        routine rebase
        ldw     [%i0+FRAME_METHOD], %l0
        get     heap_start, %l1
        when    %l0, geu, %l1, 1f
        die     "a machine-code frame's method is forwarded"
1:      increase [%i0+FRAME_METHOD], %i2
        .if MISTAKE <> IP_NOT_REBASED
        when    %i1, e, 0, 2f
        ldw     [%i1], %l0
        if_none 1, %l0, 2f              ! a trampoline
        increase [%i1], %i2
        .endif
2:      .if STACK_INTERPRETER == 0
        ldw     [%i0+SAVED_IP], %l0
        when    %l0, e, 0, 3f
        increase [%i0+SAVED_IP], %i2
        .endif
3:      leave

! (a, b, whether the penultimate literal counts) gives 0 unless a's machine code would serve b.
        routine has_same_code
        do      method_header, %i0
        mov     %o0, %l0
        do      method_header, %i1
        mov     %o1, %l1
        xor     %l0, %o0, %l0
        set     NEVER_COMPILE-1, %o0    ! the counts, and whether there is a primitive
        if_any  %o0, %l0, 4f
        do      end_pc, %i0
        mov     %o0, %l2
        bytes_of %i1, %o0
        when    %o0, l, %l2, 4f
        add     %i0, BODY, %i0
        add     %i1, BODY, %i1
1:      dec     %l2
        ldub    [%i0+%l2], %o0
        ldub    [%i1+%l2], %o1
        when    %o0, ne, %o1, 4f
        when    %l2, g, %l1, 1b
        sub     %l1, 2*W, %l1
        when    %i2, ne, 0, 3f
2:      sub     %l1, W, %l1
3:      when    %l1, le, 0, 5f
        add     %i0, %l1, %o0
        do      follow_slot
        mov     %o0, %l0
        add     %i1, %l1, %o0
        do      follow_slot
        when    %o0, e, %l0, 2b
4:      leave
5:      leave   %i0

! (a, b, two-way) discards machine code that would not serve the method that it is left with.
! Frames may be running it, so all go through their contexts first.
        routine drop_outdated_code
        when    %i2, ne, 0, 1f
        mov     %i0, %l1
        goto    2f
1:      mov     %i1, %l1
2:      ldw     [%i0+BODY], %o0
        ldw     [%l1+BODY], %o1
        and     %o0, %o1, %o0
        if_any  1, %o0, 3f
        do      has_same_code, %i0, %i1, 0
        when    %o0, ne, 0, 3f
        do      evict_all
        mov     %o0, %l0
        do      discard_code, %i0
        do      discard_code, %l1
        do      enter_context, %l0
3:      leave

        .macro  each_code code, end, test
        get     code_zone, \code
        get     code_bytes, \end
        add     \code, \end, \end
        goto    \test
        .endm

! (method, or 0 for all)
        routine discard_code
        each_code %l0, %l1, 4f
1:      ldw     [%l0+CODE_METHOD], %l2
        when    %l2, e, 0, 3f
        when    %i0, e, 0, 2f
        when    %i0, ne, %l2, 3f
2:      ldw     [%l0+CODE_HEADER], %o0
        stwd    %o0, [%l2+BODY]
        stwd    %g0, [%l0+CODE_METHOD]
3:      ldw     [%l0+CODE_END], %l0
4:      when    %l0, lu, %l1, 1b
        leave

        routine discard_all_code
        do      discard_code, 0
        put     %g0, code_bytes
        leave

! Gives the code of each forwarded method to its new one, and empties every inline cache.
        routine follow_machine_code
        each_code %l0, %l1, 6f
1:      ldw     [%l0+CODE_METHOD], %o0
        when    %o0, e, 0, 5f
        do      follow
        mov     %o0, %l2
        stwd    %l2, [%l0+CODE_METHOD]
        do      method_header
        stwd    %o0, [%l0+CODE_HEADER]
        ldw     [%l2+BODY], %o0
        if_none 1, %o0, 2f
        stwd    %l0, [%l2+BODY]
2:      ldw     [%l0+MAP_LENGTH], %l3
        add     %l0, MAP, %l4
        goto    4f
3:      ldw     [%l4+MAPPED_PC], %o0
        add     %l2, %o0, %o0
        ldub    [%o0+BODY], %o0
        add     %l4, MAP_ENTRY, %l4
        dec     %l3
        when    %o0, ne, OP_send, 4f
        ldw     [%l4+MAPPED_ADDRESS], %o0
        stwd    %g0, [%o0-INLINE_CACHE+CLASSES_SEEN]
4:      when    %l3, g, 0, 3b
5:      ldw     [%l0+CODE_END], %l0
6:      when    %l0, lu, %l1, 1b
        leave
