___errno:
__errno_location:
        sethi   %hi(errno), %o0
        retl
         or     %o0, %lo(errno), %o0
        .type   __errno_location, #function

        .data
        .align  4
errno:  .word   0
