! The tables that the macros of <ctype.h> index on Solaris and SunOS. A true test is -1.
.macro each_character value
        .Lc = 0
.rept 256
        .Lupper = (.Lc >= 'A') & (.Lc <= 'Z')
        .Llower = (.Lc >= 'a') & (.Lc <= 'z')
        .Ldigit = (.Lc >= '0') & (.Lc <= '9')
        .Lhex = .Ldigit | (((.Lc | 32) >= 'a') & ((.Lc | 32) <= 'f'))
        .Lspace = (.Lc == 32) | ((.Lc >= 9) & (.Lc <= 13))
        .Lgraph = (.Lc > 32) & (.Lc < 127)
        .Lpunct = .Lgraph & ~(.Lupper | .Llower | .Ldigit)
        .Lcntrl = (.Lc < 32) | (.Lc == 127)
        .Llow = (.Lupper & 1) | (.Llower & 2) | (.Ldigit & 4) | (.Lspace & 8) | (.Lpunct & 16)
        .Lhigh = (.Lcntrl & 32) | ((.Lc == 32) & (64 << .Lsunos)) | (.Lhex & (128 >> .Lsunos))
        \value
        .Lc = .Lc + 1
.endr
.endm
.macro class_byte
        .byte   .Llow | .Lhigh
.endm
.macro other_case
        .byte   .Lc + (.Lupper & 32) - (.Llower & 32)
.endm
.macro class_word
        .Lprint = .Lgraph | (.Lc == 32)
        .Lwide = (.Lgraph & 0x2000) | ((.Lupper | .Llower) & 0x4000) | (.Lprint & 0x8000)
        .word   .Llow | .Lhigh | .Lwide
.endm
.macro upper_case
        .word   .Lc - (.Llower & 32)
.endm
.macro lower_case
        .word   .Lc + (.Lupper & 32)
.endm
.macro pointed_table name, at_end, value
        .align  8
\name:  .nword  1f
        .word   \at_end
1:      each_character \value
.endm

        .section .rodata
__ctype:
_ctype:
_ctype_:
        .byte   0
        each_character class_byte
        .byte   0
        each_character other_case
        pointed_table __ctype_mask, 0, class_word
        pointed_table __trans_upper, -1, upper_case
        pointed_table __trans_lower, -1, lower_case
