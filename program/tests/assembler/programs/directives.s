/* Data, sections, symbols and expressions.
   A comment may hold ! and ; and " */
        .file "directives.s"
        .global _start
        .type _start, #function
_start: nop                     ! it's a comment; so is this
        .align 8
        nop
        .align 32
inner : nop
        .size _start, . - _start
        .byte 1
        .p2align 3
        .subsection 1
late:   nop
        .previous
early:  .word 1f - .
1:      .word 1b, 1f
1:
        .section ".rodata"
text:   .ascii "a\tb\n\\\"\101\x41\0\1234", "! ; /* # */"
        .asciz "one", "two"
        .string "é"
length = . - text
        .byte length, 'a', 'b, '\n', '\'', '"', '!', -128, 255
        .balign 4, 0xee
        .half 1, -1;  .short 2;  .uahalf 3
        .word 1, -1, 0xffffffff;  .long 017;  .int 0b101;  .uaword inner
        .align 8
        .xword -1, 0x123456789abcdef0;  .quad 5;  .uaxword 6;  .nword 7
        .single 0r1.5, 0r-2, -3.25, 0.1, 1e10, 0rinf, 0rnan;  .float 0f7
        .double 0r3.141592653589793, -1e-300, 0d2
        .uleb128 0, 127, 128, 624485;  .sleb128 -1, 63, 64, -64, -65, -123456

        .section .data.table, "aw", @progbits
        .align 4
        .type table, @object
table:  .word 1 + 2 * 3, 1 + 2 & 4, 1 | 2 * 4, 1 << 2 + 1, -92 + -4 & -8, 1 ^ 3 & 2
        .word 10 - 3 - 2, -7 / 2, -7 % 2, 7 %3, -8 >> 60, ~5, - -5, (1 + 2) * 3
        .word 1 < 2, 2 <= 1, 2 > 1, 1 >= 1, 2 == 1 + 1, 1 <> 1, 1 && 2, 1 || 0 && 0
        .size table, . - table

        .data
        .word before, chain, counter
        .set counter, 1
        .word counter
        .set counter, counter + 1
        .word counter
        .equ before, 7
chain = link + 1
link = after + 8
        .equiv once, 3
        .skip once
        .skip ROOM, 0x55
        .space 2;  .zero 1
        .fill 2, 3, 0x112233;  .fill 1, 8, 0x11223344;  .fill 3
        .align 16, 1, 2
        . = . + 3
        .org 96, 0x77
ROOM = 5
        .pushsection ".rodata.more", #alloc
more:   .byte 9
        .popsection
after:  .byte 10

        .section ".bss"
        .align 8
zeros:  .skip 100
        .local private
        .common private, 24, 8
        .reserve kept, 10, "bss", 4
        .common shared, 40, 16
        .section .note.GNU-stack, "", @progbits
