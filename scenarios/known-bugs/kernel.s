! A kernel for a LEON3 with 8 windows. Other files give `main`, and `on_trap` for `ta 3`, which
! picks one of the handlers here. A handler begins with %psr in %l0 and %wim in %l3.

WINDOWS = 8
PSR_ET = 0x20
PSR_PIL = 0xf00

! Spills the window that `save` enters, and makes it the invalid one.
        .macro  spill_next
        sll     %l3, WINDOWS - 1, %l4
        srl     %l3, 1, %g7
        or      %g7, %l4, %g7
        save
        wr      %g7, %wim
        .irp    pair, 0, 2, 4, 6
        std     %l\pair, [%sp + 4 * \pair]
        std     %i\pair, [%sp + 32 + 4 * \pair]
        .endr
        restore
        .endm

! Fills the invalid window, which is \depth restores away.
        .macro  fill_at depth
        srl     %l3, WINDOWS - 1, %l4
        sll     %l3, 1, %l5
        wr      %l4, %l5, %wim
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
        .endm

! A trap enters the next window even if it is the invalid one.
        .macro  claim_window
        srl     %l3, %l0, %l4
        btst    1, %l4
        be      1f
         nop
        spill_next
1:
        .endm

! Calls deep enough that the overflow handler spills this window and all before it.
        .macro  push_windows_out
        or      %l0, PSR_PIL, %l4
        wr      %l4, PSR_ET, %psr
        call    descend
         mov    WINDOWS, %o0
        wr      %l0, %psr
        .endm

! Fills the window that `rett` enters, if that is the invalid one.
        .macro  reclaim_window
        rd      %wim, %l3
        sll     %l3, WINDOWS, %l4
        or      %l3, %l4, %l4
        srl     %l4, %l0, %l4
        btst    2, %l4
        be      1f
         nop
        fill_at 1
1:      wr      %l0, %psr
        .endm

        .macro  vectors count, handler
        .rept   \count
        rd      %psr, %l0
        ba      \handler
         rd     %wim, %l3
        nop
        .endr
        .endm

        .text
        .align  4096
table:  vectors 5, halt
        vectors 1, overflow
        vectors 1, underflow
        vectors 10, halt
        vectors 15, on_interrupt
        vectors 0x63, halt
        vectors 1, on_trap

        .global _start, overflow, underflow, halt, on_interrupt, descend
_start: set     table, %g1
        wr      %g1, %tbr
        wr      %g0, 2, %wim
        set     stack, %sp
        wr      %g0, 0x80 | PSR_ET, %psr
        call    main
         nop
        ta      0

halt:   ta      0

overflow:
        spill_next
        jmp     %l1
         rett   %l2

underflow:
        fill_at 2
        jmp     %l1
         rett   %l2

descend:
        save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    descend
         nop
1:      ret
         restore

! A flush-windows trap that is right at every depth.
        .global sound_flush
sound_flush:
        claim_window
        sub     %fp, 96, %sp
        push_windows_out
        reclaim_window
        jmp     %l2
         rett   %l2 + 4

! A flush-windows trap that gives its own window no frame, and then has it spilled.
        .global flush_with_no_frame
flush_with_no_frame:
        claim_window
        push_windows_out
        reclaim_window
        jmp     %l2
         rett   %l2 + 4

! A trap handler that calls deep, and returns as if the window before its own were still live.
        .global flush_with_no_fill
flush_with_no_fill:
        claim_window
        sub     %fp, 96, %sp
        push_windows_out
        jmp     %l2
bad_rett:
         rett   %l2 + 4

! A trap handler that makes a call before it has looked whether its window is free.
        .global call_then_claim
call_then_claim:
        call    count
         nop
        claim_window
        wr      %l0, %psr
        jmp     %l2
         rett   %l2 + 4

! A trap handler that claims its window, and only then makes a call.
        .global claim_then_call
claim_then_call:
        claim_window
        call    count
         nop
        wr      %l0, %psr
        jmp     %l2
         rett   %l2 + 4

count:  retl
         inc    %g6

! An interrupt resumes the program one window further round, as a scheduler may.
on_interrupt:
        claim_window
        sub     %fp, 96, %sp
        push_windows_out
        set     context, %g7
        std     %l0, [%g7]
        st      %l2, [%g7 + 8]
        .irp    pair, 0, 2, 4, 6
        std     %i\pair, [%g7 + 16 + 4 * \pair]
        .endr
        save
        ldd     [%g7], %l0
        ld      [%g7 + 8], %l2
        .irp    pair, 0, 2, 4, 6
        ldd     [%g7 + 16 + 4 * \pair], %i\pair
        .endr
        rd      %psr, %l4               ! the old state, with the new window
        and     %l4, 31, %l4
        andn    %l0, 31, %l0
        or      %l0, %l4, %l0
        inc     %l4                     ! no window before this one is live
        and     %l4, WINDOWS - 1, %l4
        mov     1, %l3
        sll     %l3, %l4, %l3
        wr      %l3, %wim
        reclaim_window
        jmp     %l1
         rett   %l2

        .bss
        .align  8
context:
        .skip   48
        .skip   8192
stack:  .skip   96
