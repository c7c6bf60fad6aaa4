! The same calls in the StackInterpreter.
STACK_INTERPRETER = 1
        .include "layouts.s"
