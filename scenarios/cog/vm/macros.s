! Macros that hide the word size and the delay slots.

        .section .rodata
.Lprobe: .nword 0
W = . - .Lprobe                         ! the word size

        .macro  sized narrow, wide, operands:vararg
        .if W == 8
        \wide   \operands
        .else
        \narrow \operands
        .endif
        .endm

        .macro  ldw from, to
        sized   ld, ldx, \from, \to
        .endm

        .macro  stwd from, to
        sized   st, stx, \from, \to
        .endm

LOG_W = 2 + W / 8

        .macro  branch condition, label
        .if W == 8
        b\condition %xcc, \label
        .else
        b\condition \label
        .endif
         nop
        .endm

        .macro  when left, condition, right, label
        cmp     \left, \right
        branch  \condition, \label
        .endm

        .macro  if_any bits, value, label
        btst    \bits, \value
        branch  ne, \label
        .endm

        .macro  if_none bits, value, label
        btst    \bits, \value
        branch  e, \label
        .endm

        .macro  goto label
        ba,a    \label
        .endm

        .macro  goto_address register
        jmp     \register
         nop
        .endm

! Calls a routine. Its result is in %o0.
        .macro  do routine, first, second, third, fourth
        .ifnb \fourth
        mov     \fourth, %o3
        .endif
        .ifnb \third
        mov     \third, %o2
        .endif
        .ifnb \second
        mov     \second, %o1
        .endif
        .ifnb \first
        mov     \first, %o0
        .endif
        call    \routine
         nop
        .endm

! Code of the first window. All of it is laid together, as the one function `_start`.
        .macro  part name
        .text   0
\name:
        .endm

        .macro  leaf name
        .text   1
\name:
        .endm

        .macro  routine name
        leaf    \name
        save    %sp, -24*W, %sp
        .endm

        .macro  leave result=%g0
        ret
         restore \result, 0, %o0
        .endm

        .macro  push value
        sub     %g2, W, %g2
        stwd    \value, [%g2]
        .endm

        .macro  pop value
        ldw     [%g2], \value
        add     %g2, W, %g2
        .endm

        .macro  get variable, to
        ldw     [%g6+\variable-variables], \to
        .endm

        .macro  put from, variable
        stwd    \from, [%g6+\variable-variables]
        .endm

        .macro  special slot, to
        get     special_objects, \to
        ldw     [\to+\slot], \to
        .endm

! Adds to a word of memory, by way of %g1.
        .macro  increase place, amount
        ldw     \place, %g1
        add     %g1, \amount, %g1
        stwd    %g1, \place
        .endm

        .macro  die message
        .pushsection .rodata
.Lmessage\@: .ascii "\message\n"
.Lmessage_end\@:
        .popsection
        set     .Lmessage\@, %o1
        mov     .Lmessage_end\@-.Lmessage\@, %o2
        goto    abort
        .endm

        .macro  tag number
        add     \number, \number, \number
        inc     \number
        .endm

        .macro  untag integer
        sized   sra, srax, \integer, 1, \integer
        .endm

        .macro  bits word, shift, mask, to
        srl     \word, \shift, \to
        and     \to, \mask, \to
        .endm

        .macro  format_of object, to
        ldw     [\object+INFO], \to
        and     \to, FORMAT, \to
        .endm

        .macro  bytes_of object, to
        ldw     [\object+INFO], \to
        srl     \to, 8, \to
        .endm

        .macro  round_up value
        add     \value, W-1, \value
        andn    \value, W-1, \value
        .endm
