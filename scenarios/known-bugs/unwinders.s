! A V9 program with unwinders of the form int f(void **pcs, int max, siginfo_t *info), each right
! or with one fault from a public report. They suit a thread in a function with a window.

        BIAS = 2047
        SAVED_FP = BIAS + 14 * 8
        SAVED_CALL = BIAS + 15 * 8
        ! The interrupted registers follow the siginfo.
        CONTEXT_SP = 128 + 14 * 8
        CONTEXT_NPC = 128 + 18 * 8
        CONTEXT_PC = 128 + 17 * 8
        STACK_SIZE = 8 << 20
        SIGUSR1 = 30

        .macro  function name
        .type   \name, #function
\name:
        .endm

        .macro  system_call number
        mov     \number, %g1
        ta      0x6d
        .endm

        ! An unwinder keeps the count of its pcs in %o5.
        .macro  unwinder name
        function \name
        clr     %o5
        .endm

        .macro  record pc
        stx     \pc, [%o0]
        inc     8, %o0
        inc     %o5
        .endm

        .macro  record_interrupted
        ldx     [%o2 + CONTEXT_PC], %o4
        record  %o4
        ldx     [%o2 + CONTEXT_SP], %o3
        .endm

        ! Records the callers of the frame whose sp is %o3, and returns. It leaves out a call
        ! if that plus `past` is the address in `known`.
        .macro  record_callers bias=BIAS, known=%g0, past=0
1:      ldx     [%o3 + SAVED_CALL - BIAS + \bias], %o4
        ldx     [%o3 + SAVED_FP - BIAS + \bias], %o3
        brz     %o3, 2f
         add    %o4, \past, %g1
        cmp     %g1, \known
        be      %xcc, 1b
         nop
        record  %o4
        ba,a    1b
2:      retl
         mov    %o5, %o0
        .endm

        .text
        .global _start
        function _start
        sub     %sp, 48, %sp
        set     STACK_SIZE, %g1
        sub     %sp, %g1, %g1
        set     stack_floor, %o0
        stx     %g1, [%o0]
        set     signal_stack, %o0
        clr     %o1
        system_call 28                  ! sigaltstack
        mov     SIGUSR1, %o0
        set     action, %o1
        clr     %o2
        set     sigreturn - 8, %o3
        mov     8, %o4
        system_call 102                 ! rt_sigaction
        call    outer
         nop
        system_call 1                   ! exit

        function outer
        save    %sp, -176, %sp
        call    middle
         nop
        call    overflow
         nop
        return  %i7 + 8
         nop

        function middle
        save    %sp, -192, %sp
        call    inner
         nop
        return  %i7 + 8
         nop

        function inner
        save    %sp, -208, %sp
first:  nop
second: nop
third:  nop
fourth: system_call 20                  ! getpid
        mov     SIGUSR1, %o1
        system_call 37                  ! kill
signalled:
        return  %i7 + 8
         nop

        function overflow
        set     STACK_SIZE + 4096, %g1
        neg     %g1
        save    %sp, %g1, %sp
overflowed:
        nop
still_overflowed:
        nop
touch:  stx     %g0, [%sp + BIAS + 176]
        return  %i7 + 8
         nop

        function handler
        save    %sp, -176, %sp
in_handler:
        return  %i7 + 8
         nop

        nop
        nop
        function sigreturn
        system_call 101                 ! rt_sigreturn

        unwinder plain
        record_interrupted
        record_callers

        ! These two know the top frame's return address beforehand, and must not record it again.
        .macro  return_address_first name, past
        unwinder \name
        record_interrupted
        add     %i7, 8, %g4
        record  %g4
        record_callers BIAS, %g4, \past
        .endm
        return_address_first compares_return_addresses, 8
        return_address_first compares_return_with_call, 0

        unwinder records_itself
        rd      %pc, %o4
        record  %o4
        record_interrupted
        record_callers

        unwinder checks_the_sp
        record_interrupted
        set     stack_floor, %g1
        ldx     [%g1], %g1
        cmp     %o3, %g1
        bgeu    %xcc, 3f
         nop
        retl
         mov    -1, %o0
3:      record_callers

        ! A frame's links are saved at its sp. At its fp are those of its caller.
        unwinder offsets_from_the_fp
        record_interrupted
        mov     %fp, %o3
        record_callers

        unwinder forgets_the_bias
        record_interrupted
        record_callers 0

        unwinder reads_the_wrong_register
        ldx     [%o2 + CONTEXT_NPC], %o4
        record  %o4
        ldx     [%o2 + CONTEXT_SP], %o3
        record_callers

        .data
        .align  8
stack_floor:
        .xword  0
action: .xword  handler, 0, 0, 0
signal_stack:
        .xword  signal_stack_space, 0, 32768

        .section ".bss"
        .align  16
signal_stack_space:
        .skip   32768
