! Sends, blocks, recursion through several pages, processes and become, each printing its result.
        .include "vm/vm.s"

        class   Account
        class   Closed, Account
        object  savings, Account, 2*100+1
        object  closed, Closed, 1
        semaphore ready

        method  Account, balance
        push_field 0
        answer
        end_method

! Adds 1 + 2 + ... + n to the balance that it finds at the bottom.
        method  Account, sum, 1
        push_integer 0
        push_argument 0
        send    less, 1
        jump_false 1f
        push_self
        push_argument 0
        push_integer 1
        send    minus, 1
        send    sum, 1
        push_argument 0
        send    plus, 1
        answer
1:      push_self
        send    balance
        answer
        end_method

        method  Integer, times, 1, 1
        push_integer 0
        store_temp 0
1:      push_temp 0
        push_self
        send    less, 1
        jump_false 2f
        push_argument 0
        push_temp 0
        tell    value_with, 1
        push_temp 0
        push_integer 1
        send    plus, 1
        store_temp 0
        jump    1b
2:      push_self
        answer
        end_method

! The first number whose sum passes 110.
        method  Account, first_above
        push_integer 9
        block   1, 1
        push_integer 110
        push_self
        push_argument 0
        send    sum, 1
        send    less, 1
        jump_false 2f
        push_argument 0
        answer_home
2:      push_self
        answer
        end_block 1
        send    times, 1
        answer
        end_method

        method  Account, audit
        block   1
        push_literal ready
        tell    wait
        push_self
        push_integer 30
        send    sum, 1
        send    print
        answer
        end_block 1
        push_integer 3
        push_string "auditor"
        send    fork, 2
        answer
        end_method

        method  Object, main
        push_literal savings
        tell    audit
        push_literal savings
        push_integer 100
        send    sum, 1
        tell    print
        .rept   2
        push_literal savings
        send    first_above
        tell    print
        .endr
        push_literal savings
        push_literal closed
        send    become, 1
        tell    print
        push_literal ready
        tell    signal
        push_literal closed
        send    balance
        send    print
        answer
        end_method

        end_program
