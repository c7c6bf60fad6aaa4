! A send: the inline cache, the method cache, the lookup, and then a primitive or a new frame.

        part    send
        get     snapshot_request, %o0
        when    %o0, ne, 0, snapshot
dispatch:
        sll     %l1, LOG_W, %l7
        ldw     [%g2+%l7], %l5
        special INTEGER_CLASS, %l3
        if_any  1, %l5, 1f
        ldw     [%l5+CLASS], %l3
1:      when    %l2, e, 0, probe_method_cache
        ldw     [%l2+CLASSES_SEEN], %o0
        when    %o0, g, PIC_SIZE, probe_method_cache
        add     %l2, CACHED_PAIRS, %o1
2:      when    %o0, e, 0, probe_method_cache
        ldw     [%o1], %o2
        ldw     [%o1+W], %l4
        when    %o2, e, %l3, invoke
        add     %o1, 2*W, %o1
        dec     %o0
        goto    2b

probe_method_cache:
        xor     %l3, %l0, %l6
        bits    %l6, LOG_W, CACHE_ENTRIES-1, %l6
        sll     %l6, LOG_W+2, %l6
        add     %l6, method_cache-variables, %l6
        add     %g6, %l6, %l6
        ldw     [%l6+CACHED_CLASS], %o0
        ldw     [%l6+CACHED_SELECTOR], %o1
        ldw     [%l6+CACHED_METHOD], %l4
        when    %o0, ne, %l3, cache_miss
        when    %o1, e, %l0, link
cache_miss:
        do      follow, %l5
        when    %o0, e, %l5, 1f
repair_receiver:
        stwd    %o0, [%g2+%l7]
        goto    dispatch
1:      do      look_up, %l3, %l0
        mov     %o0, %l4
        stwd    %l3, [%l6+CACHED_CLASS]
        stwd    %l0, [%l6+CACHED_SELECTOR]
        stwd    %l4, [%l6+CACHED_METHOD]
        when    %l2, e, 0, invoke

! A method is compiled when it is found in the cache, or when machine code sends to it.
link:   .if STACK_INTERPRETER == 0
        do      compile, %l4
        .endif
        when    %l2, e, 0, invoke
        ldw     [%l2+CLASSES_SEEN], %o0
        when    %o0, g, PIC_SIZE, invoke
        increase [%l2+CLASSES_SEEN], 1
        when    %o0, e, PIC_SIZE, invoke
        sll     %o0, LOG_W+1, %o0
        add     %l2, %o0, %o0
        stwd    %l3, [%o0+CACHED_PAIRS]
        stwd    %l4, [%o0+CACHED_PAIRS+W]

invoke: do      method_header, %l4
        set     HAS_PRIMITIVE, %o2
        if_any  %o2, %o0, call_primitive
activate:
        do      make_room, %l1
        ldw     [%l4+BODY], %o3
        if_none 1, %o3, enter_machine_code
        sll     %l1, FLAGS_ARGS_SHIFT, %o2
        do      push_frame, %l4, %l5, %o2, %g7
        do      method_header, %l4
        add     %l4, %o1, %g4
        add     %g4, BODY-1, %g4
        bits    %o0, TEMPS_SHIFT, 63, %o1
1:      when    %o1, e, 0, 2f
        push    %g7
        dec     %o1
        goto    1b
2:      set     HAS_PRIMITIVE, %o2
        if_none %o2, %o0, interpret
        ldub    [%g4+2], %o0            ! a failed primitive's error code is its number
        add     %g4, BYTECODE, %g4
        ldub    [%g4+1], %o1
        when    %o1, ne, OP_store_temp, interpret
        tag     %o0
        push    %o0
        goto    interpret

! %o3 is the code's header, with the new frame's flags. An interpreted sender comes in earlier.
enter_machine_code:
        andn    %o3, 3, %o0
        ldw     [%o0+CODE_ENTRY], %o0
        if_any  1, %g4, 1f
        add     %o0, PARK_BYTES, %o0
1:      goto_address %o0

        part    primitive_value
        ldw     [%l5+BLOCK_ARGS], %o0
        untag   %o0
        when    %o0, ne, %l1, fail
        do      make_room, %l1
        ldw     [%l5+BLOCK_PC], %l6
        untag   %l6
        add     %l5, BLOCK_METHOD, %o0
        do      follow_slot
        mov     %o0, %l4
        add     %l5, BLOCK_RECEIVER, %o0
        do      follow_slot
        mov     %o0, %l5
        ldw     [%l4+BODY], %o0
        if_any  1, %o0, 1f
        do      embedded_block, %o0, %l6
        or      %o0, IS_BLOCK/2, %o3
        goto    enter_machine_code
1:      sll     %l1, FLAGS_ARGS_SHIFT, %o2
        or      %o2, IS_BLOCK, %o2
        do      push_frame, %l4, %l5, %o2, %g7
        add     %l4, %l6, %g4
        add     %g4, BODY-1, %g4
        goto    interpret

! (class, selector) gives the method.
        routine look_up
1:      special DEFINITIONS, %l0
2:      ldw     [%l0+DEFINED_IN], %l1
        ldw     [%l0+DEFINED_SELECTOR], %l2
        when    %l1, ne, %i0, 3f
        when    %l2, ne, %i1, 3f
        add     %l0, DEFINED_METHOD, %o0
        do      follow_slot
        leave   %o0
3:      ldw     [%l0+DEFINED_BEFORE], %l0
        when    %l0, ne, %g7, 2b
        ldw     [%i0+SUPERCLASS], %i0
        when    %i0, ne, %g7, 1b
        do      show, %i1
        die     " is not understood"

        routine flush_method_cache
        add     %g6, method_cache-variables, %l0
        mov     CACHE_ENTRIES, %l1
1:      stwd    %g0, [%l0+CACHED_CLASS]
        add     %l0, CACHE_ENTRY, %l0
        dec     %l1
        when    %l1, g, 0, 1b
        leave
