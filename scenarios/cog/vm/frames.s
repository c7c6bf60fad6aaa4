! Frames of both kinds, and their contexts.

! (fp) gives the frame's flags, in %o1 its method, and in %o2 the address of its receiver.
        leaf    inspect
        ldw     [%o0+FRAME_METHOD], %o1
        get     heap_start, %o2
        when    %o1, lu, %o2, 1f
        add     %o0, RECEIVER, %o2
        retl
         ldw    [%o0+FLAGS], %o0
1:      add     %o0, COMPILED_RECEIVER, %o2
        and     %o1, 3, %o3
        andn    %o1, 3, %o1
        ldw     [%o1+CODE_ARGS], %o0
        sll     %o0, FLAGS_ARGS_SHIFT-1, %o0
        or      %o0, %o3, %o0
        tag     %o0
        ldw     [%o1+CODE_HOME], %o1
        retl
         ldw    [%o1+CODE_METHOD], %o1

! (fp) gives the address of the stacked receiver or closure.
        routine stacked_receiver
        do      inspect, %i0
        srl     %o0, FLAGS_ARGS_SHIFT, %o0
        sll     %o0, LOG_W, %o0
        add     %o0, LAST_ARGUMENT, %o0
        add     %i0, %o0, %o0
        leave   %o0

! (method, receiver, flags, context) pushes an interpreted frame, as far as its receiver.
        leaf    push_frame
        push    %g4
        push    %g3
        mov     %g2, %g3
        add     %g3, RECEIVER, %g2
        stwd    %o0, [%g3+FRAME_METHOD]
        stwd    %o1, [%g3+RECEIVER]
        or      %o2, 1, %o2
        stwd    %o2, [%g3+FLAGS]
        stwd    %o3, [%g3+CONTEXT]
        .if STACK_INTERPRETER == 0
        stwd    %g0, [%g3+SAVED_IP]
        .endif
        retl
         mov    %o0, %g5

! (fp, ip) gives the bytecode pc.
        routine bytecode_pc
        ldw     [%i0+FRAME_METHOD], %l0
        .if STACK_INTERPRETER == 0
        set     return_to_interpreter, %l1
        when    %i1, ne, %l1, 1f
        ldw     [%i0+SAVED_IP], %i1
        .endif
1:      if_none 1, %i1, 2f
        sub     %i1, %l0, %l0
        sub     %l0, BODY-1, %l0
        leave   %l0
2:      andn    %l0, 3, %l0
        ldw     [%l0+CODE_HOME], %l0
        ldw     [%l0+MAP_LENGTH], %l1
3:      ldw     [%l0+MAP+MAPPED_ADDRESS], %l2
        ldw     [%l0+MAP+MAPPED_PC], %l3
        when    %l2, e, %i1, 4f
        add     %l0, MAP_ENTRY, %l0
        dec     %l1
        when    %l1, g, 0, 3b
        die     "a machine pc stands for no bytecode"
4:      leave   %l3

        routine new_context
        special CONTEXT_CLASS, %o0
        do      allocate, %o0, POINTERS, STACK+STACK_SLOTS*W-BODY
        leave   %o0

! (fp) gives the frame's context, which is made if it has none.
        routine marry
        ldw     [%i0+CONTEXT], %l0
        do      inspect, %i0
        if_any  HAS_CONTEXT, %o0, 3f
        sub     %o2, %i0, %o2
        when    %o2, ne, RECEIVER, 1f
        increase [%i0+FLAGS], HAS_CONTEXT
        goto    2f
1:      increase [%i0+FRAME_METHOD], HAS_CONTEXT/2
2:      do      new_context
        mov     %o0, %l0
        stwd    %l0, [%i0+CONTEXT]
        add     %i0, 1, %l1
        stwd    %l1, [%l0+SENDER]
        ldw     [%i0+CALLER_FP], %l1
        when    %l1, ne, 0, 3f
        do      stacked_receiver, %i0   ! above which a base frame's context is kept again
        stwd    %l0, [%o0+W]
3:      leave   %l0

! (fp, sp, ip) copies a frame into its context, and gives that.
        routine copy_to_context
        do      marry, %i0
        mov     %o0, %l0
        do      bytecode_pc, %i0, %i2
        tag     %o0
        stwd    %o0, [%l0+PC]
        do      stacked_receiver, %i0
        mov     %o0, %l1
        do      inspect, %i0
        stwd    %o0, [%l0+CONTEXT_FLAGS]
        stwd    %o1, [%l0+CONTEXT_METHOD]
        ldw     [%o2], %o0
        stwd    %o0, [%l0+CONTEXT_RECEIVER]
        clr     %l2
1:      when    %l2, e, STACK_SLOTS*W, 3f
        ldw     [%l1], %l3
        add     %l0, %l2, %l4
        stwd    %l3, [%l4+STACK]
        add     %l2, W, %l2
        sub     %l1, W, %l1
        sub     %l1, %i0, %l3
        when    %l3, ne, CALLER_IP, 2f
        sub     %o2, W, %l1             ! from the arguments on to the temporaries
2:      when    %l1, geu, %i1, 1b
        srl     %l2, LOG_W, %l2
        tag     %l2
        stwd    %l2, [%l0+DEPTH]
        leave   %l0
3:      die     "a frame is too large for a context"

! (context) makes it the base frame of the active page, which is empty. That is always interpreted.
        routine copy_from_context
        ldw     [%i0+SENDER], %o0
        do      follow
        push    %o0
        push    %i0
        add     %i0, STACK, %l0
        do      follow_slot, %l0
        ldw     [%i0+DEPTH], %l1
        untag   %l1
        ldw     [%i0+CONTEXT_FLAGS], %l2
        srl     %l2, FLAGS_ARGS_SHIFT, %l3
1:      ldw     [%l0], %o0
        push    %o0
        when    %l3, ne, 0, 2f
        add     %i0, CONTEXT_RECEIVER, %o0
        do      follow_slot
        mov     %o0, %l4
        add     %i0, CONTEXT_METHOD, %o0
        do      follow_slot
        set     base_return, %g4
        clr     %g3
        do      push_frame, %o0, %l4, %l2, %i0
2:      add     %l0, W, %l0
        dec     %l3
        dec     %l1
        when    %l1, g, 0, 1b
        add     %g3, 1, %l0
        stwd    %l0, [%i0+SENDER]
        ldw     [%i0+PC], %g4
        untag   %g4
        add     %g4, %g5, %g4
        add     %g4, BODY-1, %g4
        leave

        .if STACK_INTERPRETER == 0
! Makes the top frame, which is machine code's, an interpreted one, %l6 bytes before its pc.
        part    convert
        do      bytecode_pc, %g3, %g4
        sub     %o0, %l6, %l6
        do      inspect, %g3
        mov     %o0, %l7
        mov     %o1, %g5
        add     %g5, %l6, %g4
        add     %g4, BODY-1, %g4
        do      holds_pc, %g5, %l6
        .if MISTAKE <> IP_CHECK_IGNORED
        when    %o0, ne, 0, 1f
        die     "the converted frame's ip is outside its method"
        .endif
1:      mov     %g2, %o0
        add     %g3, COMPILED_RECEIVER, %o2
2:      ldw     [%o0], %o1
        stwd    %o1, [%o0-2*W]
        add     %o0, W, %o0
        when    %o0, leu, %o2, 2b
        sub     %g2, 2*W, %g2
        stwd    %l7, [%g3+FLAGS]
        stwd    %g0, [%g3+SAVED_IP]
        stwd    %g5, [%g3+FRAME_METHOD]
        goto    interpret

! (method, pc)
        routine holds_pc
        do      method_header, %i0
        bytes_of %i0, %l0
        when    %i1, l, %o1, 1f
        when    %i1, ge, %l0, 1f
        leave   %i0
1:      leave
        .endif
