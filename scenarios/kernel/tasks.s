! Three tasks. `stage` puts their lines in order, so the output does not depend on timing.

        .include "macros.s"

        .text
        function main
        save    %sp, -96, %sp
        .irp    task, summer, spinner, releaser
        set     \task, %o0
        call    create_task
         nop
        .endr
        ret
         restore
        end_of  main

! Yields from the bottom of a recursion, whose frames must all be there when it comes back.
        function summer
        save    %sp, -96, %sp
        call    sum
         mov    4, %o0
        cmp     %o0, 4 + 3 + 2 + 1
        bne     1f
         sethi  %hi(summed), %o0
        call    print
         or     %o0, %lo(summed), %o0
1:      set     stage, %l0
        mov     1, %l1
        st      %l1, [%l0]
        ret
         restore
        end_of  summer

        function sum
        save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      bottom
         nop
        call    sum
         nop
        ret
         restore %i0, %o0, %o0
bottom: call    yield
         nop
resumed:
        ret
         restore
        end_of  sum

! Never yields, so only the timer lets the others run.
        function spinner
        save    %sp, -96, %sp
        call    spin_until
         mov    2, %o0
        set     spun, %o0
        call    print
         nop
        ret
         restore
        end_of  spinner

        function spin_until
        set     stage, %o1
1:      ld      [%o1], %o2
        cmp     %o2, %o0
        bne     1b
         nop
        retl
         nop
        end_of  spin_until

        function releaser
        save    %sp, -96, %sp
        set     stage, %l0
1:      call    yield
         nop
        ld      [%l0], %l1
        tst     %l1
        be      1b
         sethi  %hi(released), %o0
        call    print
         or     %o0, %lo(released), %o0
        mov     2, %l1
        st      %l1, [%l0]
        ret
         restore
        end_of  releaser

        .section .rodata
summed: .asciz  "summer: 10\n"
released:
        .asciz  "releaser: go\n"
spun:   .asciz  "spinner: preempted\n"

        .bss
        .align  4
stage:  .skip   4
