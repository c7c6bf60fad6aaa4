! A handler is a block of three words: the one before it, a function and its argument.
        .lcomm  .Lhandlers, 8
        .lcomm  __dso_handle, 8
__cxa_atexit:
atexit: save    %sp, -24 * .Lword, %sp
        call    __libc_malloc
         mov    3 * .Lword, %o0
        cmp     %o0, 0
        be,a    1f
         mov    -1, %l2
        set     .Lhandlers, %l0
        ldn     [%l0], %l1
        stn     %l1, [%o0]
        stn     %i0, [%o0 + .Lword]
        stn     %i1, [%o0 + 2 * .Lword]
        stn     %o0, [%l0]
        clr     %l2
1:      ret
         restore %l2, 0, %o0
        .type   atexit, #function
        .size   atexit, . - atexit

exit:   save    %sp, -24 * .Lword, %sp
        set     .Lhandlers, %l0
1:      ldn     [%l0], %l1
        cmp     %l1, 0
        be      2f
         nop
        ldn     [%l1], %l2
        stn     %l2, [%l0]
        ldn     [%l1 + .Lword], %l2
        call    %l2
         ldn    [%l1 + 2 * .Lword], %o0
        ba,a    1b
2:
.if .Lconstructors
        .lcomm  .Lis_ending, 4          ! a destructor may call exit
        set     .Lis_ending, %l0
        ldstub  [%l0], %l1
        cmp     %l1, 0
        bne     3f
         nop
        call_each .Lfini_array
        call    _fini
         nop
3:
.endif
        call    _exit
         mov    %i0, %o0
        .type   exit, #function
        .size   exit, . - exit
