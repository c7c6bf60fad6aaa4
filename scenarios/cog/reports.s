! Prints what the VM knows of its machine code: `visit` has three sends, which see one class, two
! and four, and a branch. The last send is in a block.
        .include "vm/vm.s"

        .irp    name, A, B, C, D
        class   \name
        object  an_\name, \name, 1
        .endr

        method  Object, first
        push_field 0
        answer
        end_method

        method  Object, visit, 2
        push_literal an_A
        tell    first
        push_argument 0
        tell    first
        push_literal an_A
        push_argument 0
        identical
        jump_false 2f
2:      block   1, 1
        push_argument 0
        send    first
        answer
        end_block 1
        push_argument 1
        send    value_with, 1
        answer
        end_method

        .macro  report method, what
        push_literal \method
        send    \what
        tell    print
        .endm

        .macro  visit few, many
        push_self
        push_literal \few
        push_literal \many
        tell    visit, 2
        .endm

        method  Object, main
        report  Object.visit, pic_data
        visit   an_A, an_A              ! interpreted, so not counted
        visit   an_A, an_A
        visit   an_B, an_B
        visit   an_B, an_C
        visit   an_B, an_D
        report  Object.visit, pic_data
        report  Object.first, pic_data
        push_self
        tell    pause
        .irp    method, Object.main, Object.first, Object.visit
        report  \method, pc_data
        report  \method, constituents
        .endr
        push_self
        send    headroom
        send    print
        answer
        end_method

        end_program
