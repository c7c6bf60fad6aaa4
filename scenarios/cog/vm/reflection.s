! What a method's machine code looks like from inside the image. Each of these answers an array,
! 0 if there is nothing to tell, or -1 if there is no memory.
!
! %l6 code, %l7 array, %l0 its next free slot, %l2 a map entry, %l3 the entries left.

! Allocates for the worst case: 1 << `log_slots` slots for each byte of bytecode.
        .macro  begin_report log_slots
        ldw     [%l5+BODY], %l6
        if_any  1, %l6, no_data
        ldw     [%l6+CODE_HEADER], %o0  ! the method's own slot is no header now
        do      start_pc
        bytes_of %l5, %o2
        sub     %o2, %o1, %o2
        sll     %o2, LOG_W+\log_slots, %o2
        add     %o2, 8*W, %o2
        special ARRAY_CLASS, %o0
        do      try_to_allocate, %o0, POINTERS
        when    %o0, e, 0, no_memory
        mov     %o0, %l7
        add     %l7, BODY, %l0
        add     %l6, MAP, %l2
        ldw     [%l6+MAP_LENGTH], %l3
        .endm

        .macro  append value
        stwd    \value, [%l0]
        add     %l0, W, %l0
        .endm

        .macro  append_integer number
        tag     \number
        append  \number
        .endm

        .macro  next_entry again
        add     %l2, MAP_ENTRY, %l2
        dec     %l3
        when    %l3, g, 0, \again
        .endm

        part    no_data
        mov     1, %o0
        goto    succeed
no_memory:
        mov     -1, %o0
        goto    succeed

! Shortens the array. What it leaves is another array, so that the heap can still be walked.
end_report:
        bytes_of %l7, %o0
        sub     %l0, %l7, %o1
        subcc   %o0, %o1, %o0
        branch  ge, 1f
        die     "a report is longer than its array"
1:      ldw     [%l7+CLASS], %o2
        stwd    %o2, [%l0+CLASS]
        sll     %o0, 8, %o0
        or      %o0, POINTERS, %o0
        stwd    %o0, [%l0+INFO]
        sub     %o1, BODY, %o1
        sll     %o1, 8, %o1
        or      %o1, POINTERS, %o1
        stwd    %o1, [%l7+INFO]
        mov     %l7, %o0
        goto    succeed

! Pairs of a bytecode pc and a machine offset. A frameless method has its two entries, with nil.
primitive_pc_data:
        begin_report 1
        when    %l3, e, 0, 2f
1:      ldw     [%l2+MAPPED_PC], %o0
        append_integer %o0
        ldw     [%l2+MAPPED_ADDRESS], %o0
        sub     %o0, %l6, %o0
        append_integer %o0
        next_entry 1b
        goto    end_report
2:      .irp    skip, 0, PARK_BYTES
        append  %g7
        mov     MAP+\skip, %o0
        append_integer %o0
        .endr
        goto    end_report

! The code's address, then pairs of a machine pc and a bytecode pc.
primitive_constituents:
        begin_report 1
        append_integer %l6
        when    %l3, e, 0, end_report
1:      ldw     [%l2+MAPPED_ADDRESS], %o0
        append_integer %o0
        ldw     [%l2+MAPPED_PC], %o0
        append_integer %o0
        next_entry 1b
        goto    end_report

! An array for each branch, and for each send that is linked.
primitive_pic_data:
        begin_report 0
        when    %l3, e, 0, no_data
1:      ldw     [%l2+MAPPED_PC], %o1
        ldw     [%l2+MAP_ENTRY+MAPPED_ADDRESS], %o2
        do      describe_site, %l5
        when    %o0, e, 0, no_memory
        when    %o0, e, %g7, 2f
        append  %o0
2:      next_entry 1b
        sub     %l0, %l7, %o0
        when    %o0, e, BODY, no_data
        goto    end_report

! (method, pc, the next bytecode's code) gives (pc executed untaken), (pc class method ...) or
! (pc nil selector); nil for any other bytecode; or 0.
        routine describe_site
        add     %i0, %i1, %l1
        ldub    [%l1+BODY], %l2
        mov     2, %l4                  ! the words after the pc
        when    %l2, e, OP_jump_false, 1f
        when    %l2, ne, OP_send, 5f
        sub     %i2, INLINE_CACHE, %i2
        ldw     [%i2+CLASSES_SEEN], %l3
        when    %l3, e, 0, 5f
        when    %l3, g, PIC_SIZE, 1f
        add     %l3, %l3, %l4
1:      add     %l4, 1, %o2
        sll     %o2, LOG_W, %o2
        special ARRAY_CLASS, %o0
        do      try_to_allocate, %o0, POINTERS
        mov     %o0, %l7
        when    %l7, e, 0, 4f
        add     %l7, BODY, %l0
        append_integer %i1
        when    %l2, e, OP_send, 2f
        .irp    counter, EXECUTED, UNTAKEN
        ldw     [%i2-COUNTERS+\counter], %o0
        append_integer %o0
        .endr
        leave   %l7
2:      when    %l3, le, PIC_SIZE, 3f
        ldsh    [%l1+BODY+2], %o0
        ldw     [%i0+%o0], %o0
        stwd    %o0, [%l0+W]
        leave   %l7
3:      ldw     [%i2+CACHED_PAIRS], %o0
        append  %o0
        add     %i2, W, %i2
        dec     %l4
        when    %l4, g, 0, 3b
4:      leave   %l7
5:      leave   %g7
