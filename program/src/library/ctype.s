! The tables that the macros of glibc's <ctype.h> index, from -128 to 255. A true test is -1.
.macro table name, value
        .text
\name:  sethi   %hi(1f), %o0
        retl
         or     %o0, %lo(1f), %o0
        .type   \name, #function
        .section .rodata
        .align  8
1:      .nword  2f
        .Lc = -128
.rept 384
.if .Lc == 0
2:
.endif
        .Lupper = (.Lc >= 'A') & (.Lc <= 'Z')
        .Llower = (.Lc >= 'a') & (.Lc <= 'z')
        \value
        .Lc = .Lc + 1
.endr
.endm

.macro classes
        .Lalpha = .Lupper | .Llower
        .Ldigit = (.Lc >= '0') & (.Lc <= '9')
        .Lhex = .Ldigit | (((.Lc | 32) >= 'a') & ((.Lc | 32) <= 'f'))
        .Lspace = (.Lc == 32) | ((.Lc >= 9) & (.Lc <= 13))
        .Lblank = (.Lc == 32) | (.Lc == 9)
        .Lgraph = (.Lc > 32) & (.Lc < 127)
        .Lprint = .Lgraph | (.Lc == 32)
        .Lcntrl = (.Lc >= 0) & (.Lc < 128) & ~.Lprint
        .Lalnum = .Lalpha | .Ldigit
        .Llow = (.Lupper & 1) | (.Llower & 2) | (.Lalpha & 4) | (.Ldigit & 8) | (.Lhex & 16)
        .Lmiddle = (.Lspace & 32) | (.Lprint & 64) | (.Lgraph & 128) | (.Lblank & 256)
        .half   .Llow | .Lmiddle | (.Lcntrl & 512) | (.Lgraph & ~.Lalnum & 1024) | (.Lalnum & 2048)
.endm
.macro lowered
        .word   .Lc + (.Lupper & 32) + ((.Lc < -1) & 256)
.endm
.macro raised
        .word   .Lc - (.Llower & 32) + ((.Lc < -1) & 256)
.endm

        table   __ctype_b_loc, classes
        table   __ctype_tolower_loc, lowered
        table   __ctype_toupper_loc, raised
