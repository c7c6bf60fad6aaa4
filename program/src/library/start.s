! A program that forgets to end would otherwise run on into the library.
past_the_last_instruction:
        nop
        unimp
        .type   past_the_last_instruction, #function

! Calls main(argc, argv), and exits with its result. The kernel left argc above the save area.
_start:
.if .Lword == 8
        ldx     [%sp + 2047 + 128], %o0
        add     %sp, 2047 + 136, %o1
.else
        ld      [%sp + 64], %o0
        add     %sp, 68, %o1
.endif
.if .Lprotected
        set     .Lthread, %g7           ! the stack protector finds its canary from here
        .lcomm  .Lthread, 64
.endif
        sub     %sp, 8 * .Lword, %sp    ! room for main to store its arguments
        call    .Lmain
         nop
        mov     1, %g1
        ta      0
        .type   _start, #function
        .size   _start, . - _start
