! A function with no window jumps into its caller, and another makes a tail call.
        .include "marks.inc"
_start: call    main
         nop
main:   add     %sp, -96, %sp
        st      %sp, [%sp + 68]
        call    tail
         nop
        unimp
label:  frames  2
        exit
tail:   add     %sp, -96, %sp
        set     inner, %g1
        jmp     %g1
         sub    %sp, -96, %sp
inner:  frames  3
        add     %sp, -96, %sp
        set     label, %g1
        ld      [%sp + 96 + 68], %sp
        jmp     %g1
         nop
