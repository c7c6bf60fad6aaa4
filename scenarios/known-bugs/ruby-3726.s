! V9 coroutines that share one stack. `save_stack` has the frames from its own up to that of `fiber`
! copied out, lets another coroutine use the memory, and has them copied back. The program exits
! with the sum of a register of `transfer` and one of `save_stack`.

        BIAS = 2047
        FRAME = 192

        .macro  function name
        .type   \name, #function
\name:
        .endm

        .macro  copy from, to, size
        clr     %l2
1:      ldx     [\from + %l2], %l3
        stx     %l3, [\to + %l2]
        add     %l2, 8, %l2
        cmp     %l2, \size
        bne     1b
         nop
        .endm

        .global _start
        function _start
        call    fiber
         nop
        mov     1, %g1
        ta      0x6d

        function fiber
        save    %sp, -FRAME, %sp
        call    transfer
         nop
        ret
         restore %o0, 0, %o0

        function transfer
        save    %sp, -FRAME, %sp
        call    before_saving
         mov    40, %l0
        call    save_stack
         add    %fp, BIAS + FRAME, %o0  ! the top of the frames to copy
        ret
         restore %l0, %o0, %o0

        function save_stack
        save    %sp, -FRAME, %sp
        add     %fp, BIAS - 8, %o0      ! the address of a local variable
        call    lowest_address
         mov    2, %l0
        call    take_turns
         sub    %i0, %o0, %o1
        ret
         restore %l0, 0, %o0

        ! Takes the address and the size of what to copy.
        function take_turns
        save    %sp, -FRAME, %sp
        set     saved, %l0
        set     other, %l1
        call    before_copying
         nop
copying:
        copy    %i0, %l0, %i1
copied: flushw                          ! the other coroutine's calls push the windows out
        add     %fp, BIAS, %l4
        copy    %l1, %l4, 3 * FRAME
        copy    %l0, %i0, %i1
        ret
         restore

        .bss
        .align  8
saved:  .skip   3 * FRAME
other:  .skip   3 * FRAME
