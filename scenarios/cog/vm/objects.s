! Allocation, forwarders and method headers. Nothing is ever collected.

! (class, format, bytes) gives an object full of nil, or 0. Eden is used first, and then the free
! chunks, which follow it in order.
        routine try_to_allocate
        get     heap_end, %l0
        add     %l0, %i2, %l1
        add     %l1, BODY, %l1
        round_up %l1
1:      get     eden_end, %l2
        when    %l1, leu, %l2, 2f
        get     free_list, %l3
        when    %l3, e, 0, 4f
        ldw     [%l3], %l4
        put     %l4, free_list
        ldw     [%l3+W], %l4
        add     %l3, %l4, %l2
        put     %l2, eden_end
        neg     %l4
        increase [%g6+free_bytes-variables], %l4
        goto    1b
2:      put     %l1, heap_end
3:      sub     %l1, W, %l1
        stwd    %g7, [%l1]
        when    %l1, gu, %l0, 3b
        stwd    %i0, [%l0+CLASS]
        sll     %i2, 8, %i2
        or      %i2, %i1, %i2
        stwd    %i2, [%l0+INFO]
        leave   %l0
4:      leave

        routine allocate
        do      try_to_allocate, %i0, %i1, %i2
        when    %o0, e, 0, 1f
        leave   %o0
1:      die     "the heap is full"

        routine clone
        ldw     [%i0+CLASS], %o0
        ldw     [%i0+INFO], %l0
        and     %l0, FORMAT|PINNED, %o1
        srl     %l0, 8, %l1
        do      allocate, %o0, %o1, %l1
        mov     %o0, %l2
        round_up %l1
        add     %l1, BODY, %l1
1:      sub     %l1, W, %l1
        ldw     [%i0+%l1], %l3
        stwd    %l3, [%l2+%l1]
        when    %l1, g, 0, 1b
        and     %l0, FORMAT, %l0
        when    %l0, ne, METHOD, 2f
        do      method_header, %i0      ! the copy has no machine code
        stwd    %o0, [%l2+BODY]
2:      leave   %l2

! (value) gives the end of its chain of forwarders.
        leaf    follow
        if_any  1, %o0, 1f
        format_of %o0, %o1
        when    %o1, ne, FORWARDER, 1f
        ldw     [%o0+CLASS], %o0
        goto    follow
1:      retl
         nop

! (address) follows the value there, and gives it.
        routine follow_slot
        ldw     [%i0], %o0
        do      follow
        stwd    %o0, [%i0]
        leave   %o0

! (method) gives its header, and in %o1 its start pc.
        leaf    method_header
        ldw     [%o0+BODY], %o0
        if_any  1, %o0, start_pc
        ldw     [%o0+CODE_HEADER], %o0
        leaf    start_pc
        bits    %o0, LITERALS_SHIFT, 255, %o1
        inc     %o1
        retl
         sll    %o1, LOG_W, %o1

! (method) gives the pc just past its `end` bytecode, where the trailer starts.
        routine end_pc
        do      method_header, %i0
        add     %i0, BODY, %i0
1:      ldub    [%i0+%o1], %l0
        add     %o1, BYTECODE, %o1
        when    %l0, ne, OP_end, 1b
        leave   %o1
