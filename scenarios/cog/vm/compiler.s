! The compiler copies a template for each bytecode. Its output is a header, a pc map, and the code:
! an entry for interpreted senders, an entry for compiled ones, and the body.

        .macro  compiled_next
        .word   0                       ! ends a template
        .endm

        .macro  compiled_literal to
        ldw     [%g3+FRAME_METHOD], %o2
        andn    %o2, 3, %o2
        ldw     [%o2+CODE_HOME], %o2
        ldw     [%o2+CODE_METHOD], %o2
        ldw     [%o2+%o1], \to
        .endm

        .macro  list_template name
        .word   compiled_\name
        .endm

        .section .rodata
        .align  4
templates:
        each_bytecode list_template

        shared_bytecodes compiled, COMPILED_RECEIVER
compiled_jump_false:
        far     counted_branch, %g4
compiled_end:
compiled_primitive:
compiled_jump:
        compiled_next
compiled_send:
        compiled_literal %l0
        far     cached_send, %g4
        compiled_next
compiled_block:
        far     push_closure
        compiled_next
compiled_answer:
        pop     %l5
        pop_frame %l5
        goto_address %g4
        compiled_next
compiled_answer_home:
        far     answer_home_from_code, %g4
        compiled_next

park_ip:
        .if STACK_INTERPRETER == 0
        stwd    %g4, [%g3+SAVED_IP]
        .endif
        set     return_to_interpreter, %g4
PARK_BYTES = . - park_ip
        compiled_next
prologue:
        push    %g4
        push    %g3
        mov     %g2, %g3
        push    %o3
        push    %g7
        push    %l5
PROLOGUE_BYTES = . - prologue
        compiled_next
new_temp:
        push    %g7
        compiled_next
frameless_getter:
        ldw     [%l5+%o1], %o0
        stwd    %o0, [%g2]
        goto_address %g4
        compiled_next

! Finds the data after a template's jump, and makes the ip point past it.
        .macro  inline_data bytes, to
        add     %g4, 8, \to
        round_up \to
        add     \to, \bytes, %g4
        .endm

        part    cached_send
        mov     %o0, %l1
        inline_data INLINE_CACHE, %l2
        goto    send

answer_home_from_code:
        add     %g4, 8, %g4
        goto    answer_home

counted_branch:
        inline_data COUNTERS, %o2
        increase [%o2+EXECUTED], 1
        pop     %o0
        sub     %o0, %g7, %o1
        when    %o1, e, TRUE, 1f
        ldw     [%o2+TARGET], %o3
        when    %o1, e, FALSE, 2f
        push    %o0                     ! it is no boolean, which the interpreter deals with
        mov     BYTECODE, %l6
        .if STACK_INTERPRETER == 0
        goto    convert
        .endif
1:      increase [%o2+UNTAKEN], 1
        goto_address %g4
2:      goto_address %o3

! (code, pc) gives the header of the block that starts there.
        leaf    embedded_block
        ldw     [%o0+CODE_PC], %o2
        sub     %o1, %o2, %o1
        sll     %o1, LOG_W-1, %o1
        add     %o0, %o1, %o0
        ldw     [%o0+MAP+MAPPED_ADDRESS], %o0
        retl
         sub    %o0, PROLOGUE_BYTES+PARK_BYTES+CODE_METHOD, %o0

! In these, %l0 is where the next instruction goes.
        .macro  emit instruction
        st      \instruction, [%l0]
        flush   %l0
        add     %l0, 4, %l0
        .endm

        .macro  emit_word value
        stwd    \value, [%l0]
        add     %l0, W, %l0
        .endm

        .macro  emit_template name
        .ifnb \name
        set     \name, %o0
        .endif
        do      copy_template, %o0, %l0
        mov     %o0, %l0
        .endm

! A is in %o0 and B in %o1.
        .macro  emit_operands
        set     0x90102000, %o2         ! mov 0, %o0
        or      %o0, %o2, %o0
        emit    %o0
        sll     %o1, 19, %o1
        srl     %o1, 19, %o1
        set     0x92102000, %o2         ! mov 0, %o1
        or      %o1, %o2, %o1
        emit    %o1
        .endm

! (template, address) gives the address past the copy.
        routine copy_template
        mov     %i1, %l0
1:      ld      [%i0], %l1
        when    %l1, e, 0, 2f
        emit    %l1
        add     %i0, 4, %i0
        goto    1b
2:      leave   %l0

! (method) compiles it, unless it is compiled, may not be, or does not fit.
! %i1 start pc, %i2 end pc, %i3 passes left; %l1 pc, %l2 its map entry, %l6 code, %l7 header.
        routine compile
        ldw     [%i0+BODY], %l7
        if_none 1, %l7, 9f
        set     HAS_PRIMITIVE|NEVER_COMPILE, %o0
        if_any  %o0, %l7, 9f
        do      end_pc, %i0
        mov     %o0, %i2
        when    %i2, g, 4000, 9f        ! every operand must fit an instruction
        do      start_pc, %l7
        mov     %o1, %i1
        get     code_zone, %l6
        get     code_bytes, %o0
        add     %l6, %o0, %l6
        sub     %i2, %i1, %l1
        sll     %l1, 6, %o0             ! more than the largest bytecode takes
        add     %o0, 1024, %o0
        add     %l6, %o0, %o0
        get     heap_start, %o1
        when    %o0, gu, %o1, 9f

        stwd    %l6, [%l6+CODE_HOME]
        stwd    %i1, [%l6+CODE_PC]
        bits    %l7, ARGS_SHIFT, 15, %l2
        stwd    %l2, [%l6+CODE_ARGS]
        stwd    %i0, [%l6+CODE_METHOD]
        stwd    %l7, [%l6+CODE_HEADER]
        stwd    %l6, [%i0+BODY]
        add     %i0, BODY, %i0
        add     %i0, %i1, %l3
        ldub    [%l3], %o0
        when    %o0, ne, OP_push_field, 1f
        ldub    [%l3+BYTECODE], %o0
        when    %o0, ne, OP_answer, 1f
        when    %l2, ne, 0, 1f
        stwd    %g0, [%l6+MAP_LENGTH]   ! a getter needs no frame
        add     %l6, MAP, %l0
        stwd    %l0, [%l6+CODE_ENTRY]
        emit_template park_ip
        ldsh    [%l3+2], %o1
        clr     %o0
        emit_operands
        emit_template frameless_getter
        goto    8f

1:      srl     %l1, 2, %o0
        stwd    %o0, [%l6+MAP_LENGTH]
        sll     %o0, LOG_W+1, %o0
        add     %o0, MAP, %o0
        add     %l6, %o0, %o0
        stwd    %o0, [%l6+CODE_ENTRY]
        mov     2, %i3                  ! the second pass finds its jumps' targets in the map
compile_pass:
        ldw     [%l6+CODE_ENTRY], %l0
        emit_template park_ip
        emit_template prologue
        bits    %l7, TEMPS_SHIFT, 63, %l1
1:      when    %l1, e, 0, 2f
        emit_template new_temp
        dec     %l1
        goto    1b
2:      mov     %i1, %l1
        add     %l6, MAP, %l2
compile_bytecode:
        stwd    %l1, [%l2+MAPPED_PC]
        stwd    %l0, [%l2+MAPPED_ADDRESS]
        add     %i0, %l1, %l3
        add     %l1, BYTECODE, %l1
        add     %l2, MAP_ENTRY, %l2
        ldub    [%l3], %l4
        ldub    [%l3+1], %o0
        ldsh    [%l3+2], %o1
        sll     %o1, LOG_W-1, %l5       ! if B is a distance, %l2 + %l5 is its target's entry
        add     %l2, %l5, %l5
        when    %l4, ne, OP_block, 1f
        mov     %l1, %o1
1:      emit_operands
        set     templates, %o0
        sll     %l4, 2, %o1
        ld      [%o0+%o1], %o0
        emit_template
        when    %l4, e, OP_send, 2f
        when    %l4, e, OP_jump_false, 3f
        when    %l4, e, OP_jump, 4f
        when    %l4, e, OP_block, 4f
        goto    7f
2:      round_up %l0
        stwd    %g0, [%l0+CLASSES_SEEN]
        add     %l0, INLINE_CACHE, %l0
        goto    7f
3:      round_up %l0
        emit_word %g0
        emit_word %g0
        ldw     [%l5+MAPPED_ADDRESS], %o0
        emit_word %o0
        goto    7f
4:      ldw     [%l5+MAPPED_ADDRESS], %o0
        sub     %o0, %l0, %o0
        sll     %o0, 8, %o0
        srl     %o0, 10, %o0
        set     0x30800000, %o1         ! ba,a
        or      %o0, %o1, %o0
        emit    %o0
        when    %l4, e, OP_jump, 7f
        round_up %l0                    ! the block's header and entries
        emit_word %l6
        emit_word %l1
        ldub    [%l3+1], %o0
        emit_word %o0
        add     %l0, W, %o0
        emit_word %o0
        emit_template park_ip
        emit_template prologue
7:      when    %l1, l, %i2, compile_bytecode
        dec     %i3
        when    %i3, g, 0, compile_pass
8:      round_up %l0
        stwd    %l0, [%l6+CODE_END]
        get     code_zone, %o0
        sub     %l0, %o0, %l0
        put     %l0, code_bytes
9:      leave
