! A FILE is four words, as on Solaris, and begins with its descriptor.
        .data
        .align  8
__iob:
_iob:
.irp descriptor, 0, 1, 2
        .word   \descriptor
        .skip   4 * .Lword - 4
.endr
stdin:  .nword  __iob
stdout: .nword  __iob + 4 * .Lword
stderr: .nword  __iob + 8 * .Lword
