! One compiled method, List.size, which holds a reference across a call into the runtime.
        .global _start
_start: set     list, %o0
        call    size_code
         nop
        mov     1, %g1                  ! exit with the size
        ta      0x10

size_code:
        save    %sp, -112, %sp
size_complete:
        call    collect
         mov    %i0, %l0
size_resumed:
        ld      [%l0], %i0
        ret
         restore
size_deopt:
        ta      1
size_end:

collect:
        retl
         nop

        .data
size_method:
        .word   0
size_bytecodes:
        .word   0
list:   .word   3
moved_list:
        .word   3
