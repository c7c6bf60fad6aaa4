! Copies the stack while its windows are in the register file.
        .global before_copy
before_copy:
        retl
         nop
