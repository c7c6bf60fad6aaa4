! The system calls that may wait or run a handler, which a routine's trap cannot do.
        .Llocals = 24 * .Lword + 2047 * (.Lword / 8)

.macro begin name
\name:  save    %sp, -36 * .Lword, %sp
.endm

! Makes a system call, whose failure sets errno and gives -1.
.macro kernel number
        mov     \number, %g1
        ta      0x10
        bcc     9f
         sethi  %hi(errno), %l0
        st      %o0, [%l0 + %lo(errno)]
        mov     -1, %o0
9:
.endm

.macro finish name
        ret
         restore %o0, 0, %o0
        .type   \name, #function
        .size   \name, . - \name
.endm

.macro direct name, number
        begin   \name
        mov     %i0, %o0
        mov     %i1, %o1
        kernel  \number
        finish  \name
.endm

        direct  kill, 37
        direct  alarm, 27
        direct  pause, 29
        direct  nanosleep, 249

        begin   raise
        kernel  20                      ! getpid
        mov     %i0, %o1
        kernel  37
        finish  raise

        begin   usleep
        set     1000000, %l1
        wr      %g0, %y
        nop; nop; nop
        udiv    %i0, %l1, %l2
        stn     %l2, [%sp + .Llocals]
        umul    %l2, %l1, %l2
        sub     %i0, %l2, %l2
        umul    %l2, 1000, %l2
        stn     %l2, [%sp + .Llocals + .Lword]
        add     %sp, .Llocals, %o0
        clr     %o1
        kernel  249
        finish  usleep

        begin   sleep
        stn     %i0, [%sp + .Llocals]
        stn     %g0, [%sp + .Llocals + .Lword]
        add     %sp, .Llocals, %o0
        mov     %o0, %o1
        kernel  249
        cmp     %o0, 0
        bne,a   .+8
         ldn    [%sp + .Llocals], %o0   ! the seconds that are left
        finish  sleep

! The kernel's sigaction is a handler, flags, an unused word and a mask.
sigset:
__sysv_signal:
        begin   signal
        add     %sp, .Llocals, %o1
        stn     %i1, [%o1]
        mov     0x202, %l0              ! SA_SIGINFO and SA_RESTART
        stn     %l0, [%o1 + .Lword]
        stn     %g0, [%o1 + 3 * .Lword]
        stn     %g0, [%o1 + 4 * .Lword]
        mov     %i0, %o0
        add     %o1, 5 * .Lword, %o2
        set     __rt_sigreturn_stub - 8, %o3
        mov     8, %o4
        kernel  102                     ! rt_sigaction
        cmp     %o0, 0
        be,a    .+8
         ldn    [%sp + .Llocals + 5 * .Lword], %o0
        finish  signal

        nop
        nop
__rt_sigreturn_stub:
        mov     101, %g1
        ta      0x10 + (0x6d - 0x10) * (.Lword / 8)
        .type   __rt_sigreturn_stub, #function
        .size   __rt_sigreturn_stub, . - __rt_sigreturn_stub
