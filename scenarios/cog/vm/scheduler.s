! Processes, semaphores and snapshots. A process runs until it waits, yields or wakes a higher one.

! (process, list)
        leaf    add_last
        stwd    %o1, [%o0+LIST]
        ldw     [%o1+FIRST], %o2
        ldw     [%o1+LAST], %o3
        stwd    %o0, [%o1+LAST]
        when    %o2, e, %g7, 1f
        retl
         stwd   %o0, [%o3+NEXT]
1:      retl
         stwd   %o0, [%o1+FIRST]

! (list) gives its first process, or nil.
        leaf    remove_first
        mov     %o0, %o1
        ldw     [%o1+FIRST], %o0
        when    %o0, e, %g7, 1f
        ldw     [%o0+NEXT], %o2
        stwd    %o2, [%o1+FIRST]
        stwd    %g7, [%o0+NEXT]
        stwd    %g7, [%o0+LIST]
1:      retl
         nop

! (process)
        routine make_runnable
        ldw     [%i0+PRIORITY], %l0
        untag   %l0
        sll     %l0, LOG_W, %l0
        special RUNNABLE, %l1
        add     %l1, %l0, %l1
        ldw     [%l1+BODY-W], %o1
        do      add_last, %i0
        leave

! closure fork: priority named: name
        part    primitive_fork
        ldw     [%g2+W], %l6
        if_none 1, %l6, fail
        sub     %l6, 3, %o0
        when    %o0, geu, 2*PRIORITIES, fail
        ldw     [%l5+BLOCK_ARGS], %o0
        when    %o0, ne, 1, fail
        do      new_context
        mov     %o0, %l7
        ldw     [%l5+BLOCK_PC], %o0
        stwd    %o0, [%l7+PC]
        ldw     [%l5+BLOCK_METHOD], %o0
        stwd    %o0, [%l7+CONTEXT_METHOD]
        ldw     [%l5+BLOCK_RECEIVER], %o0
        stwd    %o0, [%l7+CONTEXT_RECEIVER]
        mov     1|HAS_CONTEXT|IS_BLOCK, %o0
        stwd    %o0, [%l7+CONTEXT_FLAGS]
        mov     3, %o0
        stwd    %o0, [%l7+DEPTH]
        stwd    %l5, [%l7+STACK]
        special PROCESS_CLASS, %o0
        do      allocate, %o0, POINTERS|PINNED, PROCESS_END-BODY
        stwd    %l7, [%o0+TOP_CONTEXT]
        stwd    %l6, [%o0+PRIORITY]
        pop     %o1
        stwd    %o1, [%o0+NAME]
        add     %g2, W, %g2
wake:   ldw     [%o0+PRIORITY], %l6
        do      make_runnable
        special ACTIVE_PROCESS, %o0
        ldw     [%o0+PRIORITY], %o0
        when    %l6, le, %o0, resume
primitive_yield:
        special ACTIVE_PROCESS, %o0
        do      make_runnable
        goto    switch_process

primitive_signal:
        do      remove_first, %l5
        when    %o0, ne, %g7, wake
        increase [%l5+SIGNALS], 2
        goto    resume

primitive_wait:
        ldw     [%l5+SIGNALS], %o0
        when    %o0, e, 1, 1f
        increase [%l5+SIGNALS], -2
        goto    resume
1:      special ACTIVE_PROCESS, %o0
        do      add_last, %o0, %l5
switch_process:
        do      suspend
        special ACTIVE_PROCESS, %o1
        stwd    %o0, [%o1+TOP_CONTEXT]
run_next_process:
        mov     PRIORITIES*W, %l6
1:      when    %l6, e, 0, quit
        special RUNNABLE, %o0
        add     %o0, %l6, %o0
        ldw     [%o0+BODY-W], %o0
        do      remove_first
        sub     %l6, W, %l6
        when    %o0, e, %g7, 1b
        get     special_objects, %o1
        stwd    %o0, [%o1+ACTIVE_PROCESS]
run_active_process:
        special ACTIVE_PROCESS, %l6
        ldw     [%l6+TOP_CONTEXT], %o0
        stwd    %g7, [%l6+TOP_CONTEXT]
        do      follow
        do      enter_context
        goto    resume

! Puts all state in the heap, so that the send is made again by whoever resumes it.
snapshot:
        put     %g0, snapshot_request
        do      evict_all
        increase [%o0+PC], -2*BYTECODE
        special ACTIVE_PROCESS, %o1
        stwd    %o0, [%o1+TOP_CONTEXT]
        do      discard_all_code
snapshot_ready:
        goto    run_active_process
