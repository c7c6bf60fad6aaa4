! Flushes, and then copies the stack.
        .global before_copy
before_copy:
        ta      3
        retl
         nop
