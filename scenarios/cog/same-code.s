! Compares one method with others that differ from it in one way each.
        .include "vm/vm.s"

        class   Other
        string  text, "a"
        string  equal_text, "a"

        .macro  variant name, class=Object, selector=sample, args=0, temps=0, flags=0, literal=text, number=1, trailer=x
        method  \class, \selector, \args, \temps, \flags, \name
        push_literal \literal
        push_integer \number
        bytecode answer
        end_method \trailer
        .endm

        variant original
        variant other_class, class=Other
        variant other_flags, flags=NEVER_COMPILE
        variant other_trailer, trailer=longer
        variant other_selector, selector=renamed
        variant other_args, args=1
        variant other_temps, temps=1
        variant other_primitive, flags=HAS_PRIMITIVE
        variant other_literal, literal=equal_text
        variant other_bytecode, number=2

        method  Object, sample, spare=too_short
        push_literal text
        end_method

        .macro  compare other, penultimate=false
        push_literal original
        push_literal \other
        push_literal \penultimate
        send    same_code, 2
        tell    print
        .endm

        method  Object, main
        compare other_class, true
        compare other_flags, true
        compare other_trailer, true
        compare other_selector
        compare other_selector, true
        .irp    other, other_args, other_temps, other_primitive, other_literal, other_bytecode, too_short
        compare \other
        .endr
        push_self
        send    pause
        answer
        end_method

        end_program
