! Coroutines that share one stack: `switch` copies its callers' frames out, lets another coroutine
! use the memory, and copies them back. The program exits with a register of `task`.

FRAMES = 2 * 96                         ! those of task and main

        .macro  copy from, to
        clr     %l2
1:      ld      [\from + %l2], %l3
        st      %l3, [\to + %l2]
        cmp     %l2, FRAMES - 4
        bne     1b
         inc    4, %l2
        .endm

        .global _start
_start: call    main
         nop
        mov     1, %g1
        ta      0x10

main:   save    %sp, -96, %sp
        call    task
         nop
        ret
         restore %o0, 0, %o0

task:   save    %sp, -96, %sp
        call    switch
         mov    42, %l0
        ret
         restore %l0, 0, %o0

switch: save    %sp, -96, %sp
        set     saved, %l0
        set     other, %l1
        call    before_copy
         nop
copying:
        copy    %fp, %l0
copied: ta      3                       ! the other coroutine's calls push the windows out
        copy    %l1, %fp
        copy    %l0, %fp
        ret
         restore

        .bss
        .align  8
saved:  .skip   FRAMES
other:  .skip   FRAMES
