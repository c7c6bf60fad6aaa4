! A FILE is laid out as on Solaris or SunOS, whose <stdio.h> macros reach into it. Its buffer is
! always empty, and the word for that buffer's address holds the descriptor.
        .data
        .align  8
.if .Lword == 8
        .Lfile = 128
.else
        .Lfile = 16 + 4 * .Lsunos
.endif
__iob:
_iob:
.irp descriptor, 0, 1, 2
1:      .word   0, 0, \descriptor
        .skip   1 + 5 * .Lsunos
        .byte   \descriptor
        .skip   .Lfile - (. - 1b)
.endr
        .size   __iob, . - __iob
stdin:  .nword  __iob
stdout: .nword  __iob + .Lfile
stderr: .nword  __iob + 2 * .Lfile
