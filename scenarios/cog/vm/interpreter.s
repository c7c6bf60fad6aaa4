! The bytecodes. Each is written once, and assembled twice: for the interpreter to run, and as a
! template for the compiler to copy. A is in %o0 and B in %o1.

        .macro  each_bytecode action
        .irp    name, end, push_self, push_temp, push_argument, push_field, push_literal, push_integer, push_context, store_temp, store_field, drop, duplicate, identical, jump, jump_false, send, block, answer, answer_home, primitive
        \action \name
        .endr
        .endm

        .macro  number_bytecode name
OP_\name = OPCODES
OPCODES = OPCODES + 1
        .endm
OPCODES = 0
        each_bytecode number_bytecode

! A call that still works once it is copied.
        .macro  far routine, link=%o7
        set     \routine, %o2
        jmpl    %o2, \link
         nop
        .endm

        .macro  shared_bytecodes kind, receiver
\kind\()_push_self:
        ldw     [%g3+\receiver], %o0
        push    %o0
        \kind\()_next
\kind\()_push_temp:
        add     %o1, \receiver, %o1
\kind\()_push_argument:
        ldw     [%g3+%o1], %o0
        push    %o0
        \kind\()_next
\kind\()_push_field:
        ldw     [%g3+\receiver], %o0
        ldw     [%o0+%o1], %o0
        push    %o0
        \kind\()_next
\kind\()_push_literal:
        \kind\()_literal %o0
        push    %o0
        \kind\()_next
\kind\()_push_integer:
        push    %o1
        \kind\()_next
\kind\()_push_context:
        mov     %g3, %o0
        far     marry
        push    %o0
        \kind\()_next
\kind\()_store_temp:
        pop     %o0
        add     %o1, \receiver, %o1
        stwd    %o0, [%g3+%o1]
        \kind\()_next
\kind\()_store_field:
        pop     %o0
        ldw     [%g3+\receiver], %o2
        stwd    %o0, [%o2+%o1]
        \kind\()_next
\kind\()_drop:
        add     %g2, W, %g2
        \kind\()_next
\kind\()_duplicate:
        ldw     [%g2], %o0
        push    %o0
        \kind\()_next
\kind\()_identical:
        far     compare_identity
        \kind\()_next
        .endm

! Leaves the frame, which has %o0 arguments, with `result` in place of the stacked receiver.
        .macro  pop_frame result
        sll     %o0, LOG_W, %o0
        add     %g3, %o0, %g2
        add     %g2, LAST_ARGUMENT, %g2
        stwd    \result, [%g2]
        ldw     [%g3+CALLER_IP], %g4
        ldw     [%g3+CALLER_FP], %g3
        .endm

        .macro  interpreted_next
        goto    interpret
        .endm

        .macro  interpreted_literal to
        ldw     [%g5+%o1], \to
        .endm

        .macro  list_handler name
        .word   interpreted_\name
        .endm

        .section .rodata
        .align  4
handlers:
        each_bytecode list_handler

! Goes on with the top frame, of either kind.
        part    resume
        if_any  1, %g4, 1f
        goto_address %g4
return_to_interpreter:
        .if STACK_INTERPRETER == 0
        ldw     [%g3+SAVED_IP], %g4
        .endif
1:      ldw     [%g3+FRAME_METHOD], %g5
interpret:
        ldub    [%g4+1], %o2
        ldub    [%g4+2], %o0
        ldsh    [%g4+3], %o1
        add     %g4, BYTECODE, %g4
        set     handlers, %o3
        sll     %o2, 2, %o2
        ld      [%o3+%o2], %o2
        goto_address %o2

        shared_bytecodes interpreted, RECEIVER

interpreted_jump_false:
        pop     %o0
        sub     %o0, %g7, %o2
        when    %o2, e, TRUE, interpret
        when    %o2, e, FALSE, interpreted_jump
        push    %o0                     ! the branch is tried again with what this answers
        sub     %g4, BYTECODE, %g4
        special MUST_BE_BOOLEAN, %l0
        clr     %l1
        clr     %l2
        goto    dispatch
interpreted_jump:
        add     %g4, %o1, %g4
        goto    interpret
interpreted_send:
        interpreted_literal %l0
        mov     %o0, %l1
        clr     %l2
        goto    send
interpreted_block:
        sub     %g4, %g5, %o2
        add     %g4, %o1, %g4
        sub     %o2, BODY-1, %o1
        do      push_closure
        goto    interpret
interpreted_answer:
        pop     %l5
        pop_frame %l5
        goto    resume
interpreted_end:
interpreted_primitive:
        die     "a method ran off its bytecodes"

! Returns from the method that made the running block.
interpreted_answer_home:
answer_home:
        pop     %l5
        do      stacked_receiver, %g3
        ldw     [%o0], %o0
        add     %o0, BLOCK_HOME, %o0
        do      follow_slot
        mov     %o0, %l4
1:      do      inspect, %g3
        ldw     [%g3+CONTEXT], %l3      ! nil unless it has one
        srl     %o0, FLAGS_ARGS_SHIFT, %o0
        pop_frame %l5
        when    %l3, e, %l4, resume
        when    %g3, ne, 0, 1b
        do      leave_page
        when    %o0, ne, 0, 1b
        die     "a block's home has returned"

! An operand may be a forwarder.
        routine compare_identity
        pop     %o0
        do      follow
        mov     %o0, %l0
        do      follow_slot, %g2
        add     %g7, TRUE, %l1
        when    %o0, e, %l0, 1f
        add     %g7, FALSE, %l1
1:      stwd    %l1, [%g2]
        leave

! (argument count, start pc)
        routine push_closure
        special CLOSURE_CLASS, %o0
        do      allocate, %o0, POINTERS, BLOCK_END-BODY
        mov     %o0, %l0
        tag     %i0
        stwd    %i0, [%l0+BLOCK_ARGS]
        tag     %i1
        stwd    %i1, [%l0+BLOCK_PC]
        do      inspect, %g3
        stwd    %o1, [%l0+BLOCK_METHOD]
        ldw     [%o2], %o2
        stwd    %o2, [%l0+BLOCK_RECEIVER]
        if_any  IS_BLOCK, %o0, 1f
        do      marry, %g3
        goto    2f
1:      do      stacked_receiver, %g3
        ldw     [%o0], %o0
        ldw     [%o0+BLOCK_HOME], %o0
2:      stwd    %o0, [%l0+BLOCK_HOME]
        push    %l0
        leave
