! A small preemptive kernel for a LEON3 with any number of windows. This file has the trap table and
! its handlers, scheduler.s has the tasks, and a third file gives `main`.

        .include "macros.s"

! What a preempted task leaves on its own stack: an ordinary frame, then %y and %g1 to %g7.
TRAP_FRAME = 128
SAVED_Y = 96
SAVED_G1 = 100
SAVED_G2 = 104

INTERRUPT_STACK_SIZE = 1024
BOOT_STACK_SIZE = 4096

! A handler begins with %psr in %l0, the pc and npc in %l1 and %l2, and %wim in %l3.
        .macro  vector handler
        rd      %psr, %l0
        sethi   %hi(\handler), %l4
        jmp     %l4 + %lo(\handler)
         rd     %wim, %l3
        .endm

        .macro  unexpected count
        .rept   \count
        vector  fatal_trap
        .endr
        .endm

! The trap has entered the invalid window. Spills the oldest one, which becomes invalid instead.
        .macro  spill_oldest
        get_last_window %l4
        sll     %l3, %l4, %l4
        srl     %l3, 1, %l3
        mov     %g1, %l7                ! only a global can carry the new %wim across `save`
        or      %l3, %l4, %g1
        save
        wr      %g1, %wim
        .irp    pair, 0, 2, 4, 6
        std     %l\pair, [%sp + 4 * \pair]
        std     %i\pair, [%sp + 32 + 4 * \pair]
        .endr
        restore
        mov     %l7, %g1
        .endm

! Fills the invalid window, which is \depth restores away. The one beyond it becomes invalid.
        .macro  fill_invalid depth
        get_last_window %l4
        srl     %l3, %l4, %l4
        sll     %l3, 1, %l3
        wr      %g0, %wim               ! with three windows, the one beyond is this one
        settle
        .rept   \depth
        restore
        .endr
        .irp    pair, 0, 2, 4, 6
        ldd     [%sp + 4 * \pair], %l\pair
        ldd     [%sp + 32 + 4 * \pair], %i\pair
        .endr
        .rept   \depth
        save
        .endr
        wr      %l3, %l4, %wim
        settle
        .endm

        .text
        .align  4096
        function _start
        ba      reset                   ! 0x00
         nop
        nop
        nop
        unexpected 4
        vector  window_overflow         ! 0x05
        vector  window_underflow        ! 0x06
        unexpected 0x16 - 0x07
        vector  interrupt               ! 0x16: level 6, the first timer
        unexpected 0x80 - 0x17
        ta      0                       ! 0x80: `ta 0` again, now with traps off, halts
        settle
        unexpected 0x88 - 0x81
        vector  yield_trap              ! 0x88: `ta 8`
        unexpected 0x100 - 0x89
        end_of  _start

        function reset
        set     _start, %g1
        wr      %g1, %tbr
        rd      %asr17, %g1
        and     %g1, PSR_CWP, %g1
        sethi   %hi(last_window), %g2
        st      %g1, [%g2 + %lo(last_window)]
        wr      %g0, 2, %wim            ! window 0 is the oldest
        wr      %g0, PSR_S | PSR_PIL, %psr
        settle
        set     boot_stack + BOOT_STACK_SIZE - 96, %sp
        clr     %fp                     ! a walk ends here
        wr      %g0, PSR_S | PSR_PIL | PSR_ET, %psr
        settle
        call    run_kernel
         nop
        ta      0
        end_of  reset

        function window_overflow
        spill_oldest
        jmp     %l1
         rett   %l2
        end_of  window_overflow

        function window_underflow
        fill_invalid 2
        jmp     %l1
         rett   %l2
        end_of  window_underflow

! A task that yields is switched out just as a preempted one is, and goes on after its `ta`.
        function yield_trap
        mov     %l2, %l1
        add     %l2, 4, %l2
        ba      enter_kernel
         clr    %l5
        end_of  yield_trap

        function interrupt
        sethi   %hi(on_tick), %l5
        ba      enter_kernel
         or     %l5, %lo(on_tick), %l5
        end_of  interrupt

! %l5 is what to call on the interrupt stack, or 0. This window's locals go with the task.
        function enter_kernel
        srl     %l3, %l0, %l4           ! a shift takes the low five bits, which are the CWP
        btst    1, %l4
        bz      1f
         nop
        spill_oldest
1:      sub     %fp, TRAP_FRAME, %sp
        rd      %y, %l4
        st      %l4, [%sp + SAVED_Y]
        st      %g1, [%sp + SAVED_G1]
        std     %g2, [%sp + SAVED_G2]
        std     %g4, [%sp + SAVED_G2 + 8]
        std     %g6, [%sp + SAVED_G2 + 16]

        ! Calls need window traps. Interrupts stay masked, so the interrupt stack is always free.
        or      %l0, PSR_PIL, %l4
        wr      %l4, PSR_ET, %psr
        settle
        tst     %l5
        bz      2f
         nop
        set     interrupt_stack + INTERRUPT_STACK_SIZE - 96, %l4
        call    %l5
         mov    %l4, %sp
        sub     %fp, TRAP_FRAME, %sp
2:      call    schedule
         nop

        ! The task may come back in another window, so it gets its old %psr with the new CWP.
        rd      %psr, %l4
        and     %l4, PSR_CWP, %l4
        andn    %l0, PSR_CWP, %l0
        or      %l0, %l4, %l0
        wr      %l0, %psr               ! traps are off again
        settle

        ! `rett` must not meet the invalid window, and after a switch it would.
        rd      %wim, %l3
        get_last_window %l4
        sll     %l3, %l4, %l4
        srl     %l3, 1, %l5
        or      %l4, %l5, %l4
        srl     %l4, %l0, %l4
        btst    1, %l4
        bz      3f
         nop
        fill_invalid 1
3:      wr      %l0, %psr               ! for the condition codes
        ld      [%sp + SAVED_Y], %l4
        wr      %l4, %y
        ld      [%sp + SAVED_G1], %g1
        ldd     [%sp + SAVED_G2], %g2
        ldd     [%sp + SAVED_G2 + 8], %g4
        ldd     [%sp + SAVED_G2 + 16], %g6
        jmp     %l1
         rett   %l2
        end_of  enter_kernel

! Says so on the interrupt stack, since the task's own may be the cause, and halts.
        function fatal_trap
        srl     %l3, %l0, %l4
        btst    1, %l4
        bz      1f
         nop
        spill_oldest
1:      set     interrupt_stack + INTERRUPT_STACK_SIZE - 96, %sp
        or      %l0, PSR_PIL, %l4
        wr      %l4, PSR_ET, %psr
        settle
        set     fatal_text, %o0
        call    print
         nop
        ta      0
        end_of  fatal_trap

        .section .rodata
fatal_text:
        .asciz  "fatal trap\n"

        .bss
        .align  4
        .global last_window
last_window:                            ! one less than there are windows
        .skip   4
        .align  8
        .type   interrupt_stack, #object
interrupt_stack:
        .skip   INTERRUPT_STACK_SIZE
        .size   interrupt_stack, INTERRUPT_STACK_SIZE
        .type   boot_stack, #object
boot_stack:
        .skip   BOOT_STACK_SIZE
        .size   boot_stack, BOOT_STACK_SIZE
