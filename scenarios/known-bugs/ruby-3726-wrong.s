! Flushes two calls before the copy, and begins that at a local variable.
        .global before_saving, before_copying, lowest_address
before_saving:
        flushw
before_copying:
lowest_address:
        retl
         nop
