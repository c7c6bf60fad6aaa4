! A branch on an object that is no boolean, the second time in machine code, and then the same in
! a block. Only the interpreter can ask the object for a boolean, so the frame is converted.
        .include "vm/vm.s"

        .macro  branch_on_self
        push_argument 0
        push_self
        jump_false 2f
        push_integer 1
        send    plus, 1
2:      answer
        .endm

        method  Integer, choose, 1, 1
        push_integer 77
        store_temp 0
        branch_on_self
        end_method

        method  Integer, choose_in_block, 1
        block   1, 1
        branch_on_self
        end_block 1
        push_argument 0
        send    value_with, 1
        answer
        end_method

        method  Object, main
        .irp    selector, choose, choose, choose_in_block, choose_in_block
        push_integer 5
        push_integer 10
        send    \selector, 1
        tell    print
        .endr
        push_self
        answer
        end_method

        end_program
