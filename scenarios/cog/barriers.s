! Where forwarders are met and repaired, and when machine code outlives a become.
        .include "vm/vm.s"

        class   Cat
        class   Dog
        object  cat, Cat, 1
        object  dog, Dog, 1
        object  stray, Dog, 1
        object  pets, Array, cat, dog, stray

        .macro  pet index
        push_literal pets
        push_integer \index
        send    at, 1
        .endm

        .macro  legs count, spare
        method  Cat, legs, spare=\spare
        push_self
        tell    pause
        push_integer \count
        answer
        end_method
        .endm
        legs    4
        legs    4, legs_again
        legs    3, fewer_legs

        .macro  replace_legs by
        push_literal Cat.legs
        push_literal \by
        tell    become_forward, 1
        .endm

        .macro  print_legs
        pet     1
        send    legs
        tell    print
        .endm

        method  Object, main
        pet     0                       ! the array is left with two forwarders
        pet     1
        tell    become, 1
        pet     0
        tell    print                   ! Dog: the send follows its receiver
        pet     2
        pet     0
        tell    become_forward, 1       ! fails, follows its argument, and succeeds
        pet     2
        pet     0
        identical
        tell    print                   ! True
        pet     0
        push_literal nil
        send    become, 1
        tell    print                   ! the primitive's number, negated: nil is pinned
        print_legs
        print_legs                      ! 4, in machine code
        replace_legs legs_again
        print_legs                      ! 4, in the same machine code
        replace_legs fewer_legs
        print_legs                      ! 3, interpreted
        push_self
        answer
        end_method

        end_program
