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
.if .Lconstructors
        mov     %o0, %l0
        mov     %o1, %l1
        call_each .Lpreinit_array
        call    _init
         nop
        call_each .Linit_array
        mov     %l0, %o0
        mov     %l1, %o1
.endif
        call    .Lmain
         nop
.if .Lhandles_exit
        call    exit
         nop
.else
        mov     1, %g1
        ta      0
.endif
        .type   _start, #function
        .size   _start, . - _start
