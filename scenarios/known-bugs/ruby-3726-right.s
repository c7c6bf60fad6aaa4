! Flushes just before the copy, and begins that at the sp.
        .global before_saving, before_copying, lowest_address
before_copying:
        flushw
before_saving:
        retl
         nop

lowest_address:
        retl
         add    %sp, 2047, %o0
