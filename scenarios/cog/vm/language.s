! Macros in which programs are written. They assemble the first heap, which lies above the code
! zone. Each method has a subsection for its literals and the next for its bytecodes.

        .section .memory, "awx"
        .align  8
first_code:
        .skip   64 * 1024
        .subsection 1
first_object:

SUBSECTION = 0
LAST_DEFINITION = nil

        .macro  begin_object name, class, format
        .subsection 1
\name:  .nword  \class, ((91f - 90f) << 8) | (\format)
90:
        .endm

        .macro  end_object
91:     .align  W, 0
        .endm

! A slot is an object's name or, for the integer n, 2*n+1.
        .macro  object name, class, slots:vararg
        begin_object \name, \class, POINTERS
        .nword  \slots
        end_object
        .endm

        .macro  pinned name, class, slots:vararg
        begin_object \name, \class, POINTERS|PINNED
        .nword  \slots
        end_object
        .endm

        .macro  string name, text, format=BYTES
        begin_object \name, String, \format
        .ascii  "\text"
        end_object
        .endm

        .macro  symbol name
        .ifndef symbol_\name
        string  symbol_\name, \name, BYTES|PINNED
        .endif
        .endm

        .macro  class name, superclass=Object
        symbol  \name
        pinned  \name, Class, \superclass, symbol_\name
        .endm

        .macro  semaphore name
        pinned  \name, Semaphore, nil, nil, 1
        .endm

! The method is called CLASS.SELECTOR. With a `spare` name, it is not installed in its class.
        .macro  method class, selector, args=0, temps=0, flags=0, spare
        symbol  \selector
        .ifb \spare
        pinned  .Ldefinition\@, Object, \class, symbol_\selector, \class\().\selector, LAST_DEFINITION
LAST_DEFINITION = .Ldefinition\@
        .endif
SUBSECTION = SUBSECTION + 2
LITERALS = 0
ARGS = \args
METHOD_CLASS = \class
METHOD_SELECTOR = symbol_\selector
        .subsection SUBSECTION
        .ifb \spare
\class\().\selector:
        .else
\spare:
        .endif
        .nword  Method, (((93f - 92f) + (95f - 94f)) << 8) | METHOD
92:     .nword  1 + ((93f - 92b) / W - 1) * 2 + (\args << ARGS_SHIFT) + (\temps << TEMPS_SHIFT) + \flags
        .subsection SUBSECTION+1
94:
        .endm

        .macro  end_method trailer
        bytecode end
        .ascii  "\trailer"
95:     .align  W, 0
        .subsection SUBSECTION
        .nword  METHOD_SELECTOR, METHOD_CLASS
93:
        .endm

        .macro  bytecode name, a=0, b=0
        .subsection SUBSECTION+1
        .byte   OP_\name, \a
        .half   \b
        .endm

        .macro  with_literal name, a, literal
        .subsection SUBSECTION
        .nword  \literal
LITERALS = LITERALS + 1
        bytecode \name, \a, BODY+LITERALS*W
        .endm

        .macro  push_self
        bytecode push_self
        .endm

        .macro  push_context
        bytecode push_context
        .endm

        .macro  drop
        bytecode drop
        .endm

        .macro  duplicate
        bytecode duplicate
        .endm

        .macro  identical
        bytecode identical
        .endm

        .macro  push_temp index
        bytecode push_temp, 0, -W-\index*W
        .endm

        .macro  store_temp index
        bytecode store_temp, 0, -W-\index*W
        .endm

! ARGS has four bits for the method, and for each block that is open.
        .macro  push_argument index
        bytecode push_argument, 0, LAST_ARGUMENT+((ARGS&15)-1-\index)*W
        .endm

        .macro  push_field index
        bytecode push_field, 0, BODY+\index*W
        .endm

        .macro  store_field index
        bytecode store_field, 0, BODY+\index*W
        .endm

        .macro  push_literal literal
        with_literal push_literal, 0, \literal
        .endm

        .macro  push_integer n
        .if (\n) >= -2048 && (\n) < 2048
        bytecode push_integer, 0, 2*(\n)+1
        .else
        push_literal 2*(\n)+1
        .endif
        .endm

        .macro  push_string text
        string  .Lstring\@, "\text"
        push_literal .Lstring\@
        .endm

        .macro  send selector, args=0
        symbol  \selector
        with_literal send, \args, symbol_\selector
        .endm

! A send whose result is not wanted.
        .macro  tell selector, args=0
        send    \selector, \args
        drop
        .endm

        .macro  jump label
        bytecode jump, 0, \label-.-2
        .endm

        .macro  jump_false label
        bytecode jump_false, 0, \label-.-2
        .endm

! A block sees its arguments and its receiver's fields. `label` is a number, for `end_block`.
        .macro  block label, args=0
        bytecode block, \args, \label\()f-.-2
ARGS = ARGS * 16 + \args
        .endm

        .macro  end_block label
\label:
ARGS = ARGS / 16
        .endm

! Returns the top of the stack from the method or block.
        .macro  answer
        bytecode answer, ARGS&15
        .endm

! In a block, returns it from the method that made the block.
        .macro  answer_home
        bytecode answer_home
        .endm

! A method whose primitive, if it fails, answers its own number negated.
        .macro  primitive class, selector, name, args=0
        method  \class, \selector, \args, 1, HAS_PRIMITIVE
        bytecode primitive, PRIMITIVE_\name
        store_temp 0
        push_integer 0
        push_temp 0
        send    minus, 1
        answer
        end_method
        .endm

! The first process sends `main` to nil.
        .macro  end_program spare_bytes=256*1024*W/2
        method  Object, start
        push_self
        send    main
        answer
        end_method
        begin_object first_context, Context, POINTERS
        .nword  nil, 2*4*W+1, Object.start, nil, 1|HAS_CONTEXT, 3
        .rept   STACK_SLOTS
        .nword  nil
        .endr
        end_object
        pinned  first_process, Process, nil, first_context, 2*2+1, nil, symbol_main
        begin_object the_special_objects, Array, POINTERS|PINNED
        .nword  nil, Integer, Array, Context, Closure, Process
        .nword  symbol_must_be_boolean, LAST_DEFINITION, runnable_lists, first_process
        end_object
        .subsection SUBSECTION+2
first_free:
        .skip   \spare_bytes
first_page:
        .skip   8 * PAGE
        .endm
