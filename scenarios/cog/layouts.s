! One frame of each sort: main calls `outer`, which runs a block, which calls `inner`. The second
! time, all but main and `inner` are machine code.
        .include "vm/vm.s"

        class   Point
        object  origin, Point, 2*3+1

        method  Point, inner, 2, 1, NEVER_COMPILE
        push_integer 50
        store_temp 0
        push_self
        send    pause
        answer
        end_method

        method  Point, outer, 1, 1
        push_integer 20
        store_temp 0
        block   1, 1
        push_self
        push_argument 0
        push_integer 40
        send    inner, 2
        answer_home
        end_block 1
        push_integer 30
        send    value_with, 1
        answer
        end_method

        method  Object, main
        .rept   2
        push_literal origin
        push_integer 10
        send    outer, 1
        tell    print
        .endr
        push_self
        answer
        end_method

        end_program
