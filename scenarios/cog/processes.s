! When `urgent` pauses, `later` and `low` have yet to start, `main` has been preempted, `sleeper` is
! blocked, and `brief` and `peer` have ended. Each prints its name when it is done.
        .include "vm/vm.s"

        semaphore gate

        .macro  process name, priority, first
        block   1
        .ifnb \first
        \first
        .endif
        push_string "\name"
        send    print
        answer
        end_block 1
        push_integer \priority
        push_string "\name"
        tell    fork, 2
        .endm

        .macro  wait_at_gate
        push_literal gate
        tell    wait
        .endm

        .macro  pause_and_open_gate
        push_self
        tell    pause
        push_literal gate
        tell    signal
        .endm

        method  Object, main
        process low, 1
        process peer, 2
        process brief, 4
        push_self
        tell    yield
        process sleeper, 4, wait_at_gate
        process later, 2
        process urgent, 3, pause_and_open_gate
        push_string "main"
        send    print
        answer
        end_method

        end_program
