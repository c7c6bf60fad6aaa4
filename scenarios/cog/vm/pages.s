! Stack pages. When all are in use, one is evicted: its frames become contexts.

        .macro  each_page page
        get     pages, \page
        .endm

        .macro  next_page page, again
        add     \page, PAGE, \page
        get     pages_end, %g1
        when    \page, lu, %g1, \again
        .endm

        routine make_pages
        get     page_count, %l1
        when    %l1, ge, 2, 1f
        die     "the VM needs two stack pages"
1:      each_page %l0
2:      add     %l0, PAGE_STACK, %l2
        stwd    %l2, [%l0+PAGE_LOW]
        add     %l0, PAGE, %l2
        stwd    %l2, [%l0+PAGE_HIGH]
        put     %l0, last_evicted
        mov     %l2, %l0
        dec     %l1
        when    %l1, g, 0, 2b
        put     %l0, pages_end
        leave

! Gives an empty page that is not the active one.
        routine new_page
        get     active_page, %l1
        each_page %l0
1:      ldw     [%l0+HEAD_FP], %l2
        when    %l0, e, %l1, 2f
        when    %l2, e, 0, 5f
2:      next_page %l0, 1b
        get     last_evicted, %l0
3:      next_page %l0, 4f
        each_page %l0
4:      when    %l0, e, %l1, 3b
        put     %l0, last_evicted
        do      evict, %l0
5:      leave   %l0

! (page)
        routine evict
        ldw     [%i0+HEAD_FP], %l0
        ldw     [%i0+HEAD_SP], %l1
        ldw     [%l1], %l2
        add     %l1, W, %l1
1:      do      copy_to_context, %l0, %l1, %l2
        mov     %o0, %l3
        do      stacked_receiver, %l0
        mov     %o0, %l1
        ldw     [%l0+CALLER_IP], %l2
        ldw     [%l0+CALLER_FP], %l0
        when    %l0, e, 0, 2f
        do      marry, %l0
        stwd    %o0, [%l3+SENDER]
        goto    1b
2:      ldw     [%l1+2*W], %o0
        stwd    %o0, [%l3+SENDER]
        stwd    %g0, [%i0+HEAD_FP]
        leave

! Leaves the active page with its ip on top, and gives its top context.
        routine suspend
        push    %g4
        get     active_page, %l0
        stwd    %g2, [%l0+HEAD_SP]
        stwd    %g3, [%l0+HEAD_FP]
        put     %g0, active_page
        do      marry, %g3
        leave   %o0

! Turns every frame into a context, and gives the top one.
        routine evict_all
        do      suspend
        mov     %o0, %i0
        each_page %l0
1:      ldw     [%l0+HEAD_FP], %l1
        when    %l1, e, 0, 2f
        do      evict, %l0
2:      next_page %l0, 1b
        leave   %i0

! (context) makes it the top frame. No page is active.
        routine enter_context
        ldw     [%i0+SENDER], %l1
        if_any  1, %l1, 1f
        do      new_page
        put     %o0, active_page
        ldw     [%o0+PAGE_HIGH], %g2
        do      copy_from_context, %i0
        leave
1:      sub     %l1, 1, %g3
        each_page %l0
2:      ldw     [%l0+HEAD_FP], %l1
        when    %l1, e, %g3, 3f
        next_page %l0, 2b
        die     "a context has lost its frame"
3:      put     %l0, active_page
        ldw     [%l0+HEAD_SP], %g2
        pop     %g4
        leave

! (argument count) moves a send to a new page if this one is full. The receiver's slot stays
! behind too, for the result.
        routine make_room
        get     active_page, %l0
        add     %l0, PAGE_STACK+HEADROOM, %l0
        when    %g2, lu, %l0, overflow
        leave
overflow:
        do      new_page
        mov     %o0, %l0
        mov     %g2, %l1
        sll     %i0, LOG_W, %i0
        ldw     [%l0+PAGE_HIGH], %g2
        do      marry, %g3
        push    %o0
        push    %g7
        add     %l1, %i0, %l2
1:      ldw     [%l1+%i0], %o0
        push    %o0
        sub     %i0, W, %i0
        when    %i0, ge, 0, 1b
        mov     %g2, %l1
        mov     %l2, %g2
        do      suspend
        put     %l0, active_page
        mov     %l1, %g2
        clr     %g3
        set     base_return, %g4
        leave

! A base frame returns here.
        part    base_return
        ldw     [%g2], %l5
        do      leave_page
        when    %o0, e, 0, run_next_process
        stwd    %l5, [%g2]
        goto    resume

! Frees the active page, and enters the context that it returns to. Gives 0 if there is none.
        routine leave_page
        get     active_page, %l0
        stwd    %g0, [%l0+HEAD_FP]
        put     %g0, active_page
        ldw     [%l0+PAGE_HIGH], %l0
        ldw     [%l0-W], %o0
        do      follow
        when    %o0, e, %g7, 1f
        do      enter_context
        leave   %g3
1:      leave

! The fewest bytes that any page has never used.
        part    primitive_headroom
        mov     PAGE, %o0
        each_page %o1
1:      ldw     [%o1+PAGE_LOW], %o2
        clr     %o3
2:      ldw     [%o2+%o3], %o4
        when    %o4, ne, 0, 3f
        add     %o3, W, %o3
        when    %o3, l, %o0, 2b
3:      mov     %o3, %o0
        next_page %o1, 1b
        tag     %o0
        goto    succeed
