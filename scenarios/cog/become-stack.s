! The same becomes in the StackInterpreter.
STACK_INTERPRETER = 1
        .include "become.s"
