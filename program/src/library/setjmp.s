! A jmp_buf holds the caller's %sp, the return address, whether a signal mask follows, and that.
_setjmp:
setjmp: clr     %o1
__sigsetjmp:
sigsetjmp:
        stn     %sp, [%o0]
        stn     %o7, [%o0 + .Lword]
        cmp     %o1, 0
        be      1f
         st     %o1, [%o0 + 2 * .Lword]
        add     %o0, 4 * .Lword, %o2
        clr     %o1
        mov     8, %o3
        mov     103, %g1                ! rt_sigprocmask
        ta      0x10
1:      retl
         clr    %o0
        .type   setjmp, #function
        .size   setjmp, . - setjmp

_longjmp:
siglongjmp:
__longjmp_chk:
longjmp:
        save    %sp, -24 * .Lword, %sp
        ld      [%i0 + 2 * .Lword], %l0
        cmp     %l0, 0
        be      1f
         mov    4, %o0                  ! SIG_SETMASK
        add     %i0, 4 * .Lword, %o1
        clr     %o2
        mov     8, %o3
        mov     103, %g1
        ta      0x10
1:      orcc    %i1, 0, %o1
        be,a    .+8
         mov    1, %o1
        call    __longjmp
         mov    %i0, %o0
        ret
         restore
        .type   longjmp, #function
        .size   longjmp, . - longjmp

! With a frame of its own, the jump never looks like a return to the wrong place in its caller.
__longjmp:
        save    %sp, -24 * .Lword, %sp
        ta      3                       ! so that the restore fills the window from the new %fp
        ldn     [%i0 + .Lword], %o7
        ldn     [%i0], %fp
        retl
         restore %i1, 0, %o0
        .type   __longjmp, #function
        .size   __longjmp, . - __longjmp
