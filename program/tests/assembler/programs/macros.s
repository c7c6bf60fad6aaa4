        .macro enter name, frame=96
        .global \name
\name:  save %sp, -\frame, %sp
\name\()_body:
        .endm
        .macro countdown n
        .if \n > 0
        .word \n
        countdown (\n - 1)
        .endif
        .endm
        .macro words first:req, others:vararg
unique\@: .word \first
        .ifb \others
        .exitm
        .endif
        .word \others
        .endm

        enter _start
        enter second, 104
        ENTER frame=112, name=third
        enter fourth 120
        countdown 5
        words 1 + 1
        words 1, 2, 3
n = 0
start:  .rept 3
        .irp reg, l0, l1
1:      st %\reg, [%sp + 4 * n]
        ba 1b
n = n + 1
        .endr
finish = .
        .endr
        .rept 1
        ba last
last:   .endr
        .rept 0
        not an instruction
        .endr
        .irpc digit, 123
        mov \digit, %o\digit
        .endr
        .ifdef missing
skipped: nop
        .if undefined
        .else
        .word 1
        .endif
        .elseif n == 6
        .word 2
        .else
        .word 3
        .endif
        .ifndef n; .word 4; .endif
        .ifc a, a; .word 5; .endif
        .ifnc a, a; .word 6; .endif
        .ifeq n - 6; .word 7; .endif
        .iflt n; .word 8; .endif
        .purgem words
        .end
        not an instruction
