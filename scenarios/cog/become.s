! Six becomes, under frames that keep their ips in every place that an ip can be. It prints the
! field that `relay` reads afterwards, 2, and then the literal that `descend` pushes, "new".
        .include "vm/vm.s"

        class   Node
        object  old, Node, 2*1+1
        object  new, Node, 2*2+1
        string  old_text, "old"
        string  new_text, "new"

! Ten of these fill a page and start the next.
        method  Node, descend, 1, 0, NEVER_COMPILE
        push_integer 0
        push_argument 0
        send    less, 1
        jump_false 1f
        push_self
        push_argument 0
        push_integer 1
        send    minus, 1
        send    descend, 1
        answer
1:      push_self
        push_literal true
        send    relay, 1
        tell    print
        push_literal old_text
        answer
        end_method

        method  Node, relay, 1, 2
        push_self
        push_argument 0
        tell    act, 1
        push_field 0
        answer
        end_method

        .macro  move_top
        duplicate
        send    copy
        tell    become_forward, 1
        .endm

        method  Node, act, 1, 0, NEVER_COMPILE
        push_argument 0
        jump_false 1f
        push_self                       ! 1: the receiver of every frame
        push_literal new
        tell    become_forward, 1
        push_literal Node.descend       ! 2: a method of waiting frames
        move_top
        push_context                    ! 3: this frame's context
        move_top
        push_literal Node.relay         ! 4: a method that runs as machine code
        move_top
        push_literal Node.act           ! 5: this method
        move_top
        push_literal old_text           ! 6: a literal
        push_literal new_text
        tell    become_forward, 1
1:      push_self
        answer
        end_method

        method  Object, main
        push_literal old                ! so that the next send of `relay` compiles it
        push_literal false
        tell    relay, 1
        push_literal old
        push_integer 9
        send    descend, 1
        send    print
        answer
        end_method

        end_program
