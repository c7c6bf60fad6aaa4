! A small send-based virtual machine with Cog's frames, for either word size. A program includes
! this file, defines its classes and `Object>>main`, and closes with `end_program`.
!
!   %g2 sp    %g3 fp    %g4 ip    %g5 method    %g6 the variables    %g7 nil
!
! The interpreter, machine code and primitives share the first window. During a send it holds:
!
!   %l0 selector    %l1 argument count    %l2 inline cache, or 0
!   %l3 class       %l4 new method        %l5 receiver

        .ifndef STACK_INTERPRETER       ! 1: the StackInterpreter's frames, and no machine code
STACK_INTERPRETER = 0
        .endif
        .ifndef EAGER                   ! 1: become rewrites the whole heap
EAGER = 0
        .endif
        .ifndef MISTAKE                 ! one of Cog's own past bugs, to see it caught
MISTAKE = 0
        .endif
WRONG_RECEIVER_SLOT = 1
IP_CHECK_IGNORED = 2
IP_NOT_REBASED = 3

        .include "macros.s"
        .include "layout.s"

        .global _start
        part    _start
        set     variables, %g6
        special NIL, %g7
        do      make_pages
        goto    run_active_process

        .include "interpreter.s"
        .include "sends.s"
        .include "objects.s"
        .include "frames.s"
        .include "pages.s"
        .include "scheduler.s"
        .include "compiler.s"
        .include "lazy.s"
        .include "primitives.s"
        .include "reflection.s"
        .include "console.s"
        .if EAGER
        .include "eager.s"
        .endif

        .text   0
        .type   _start, #function
        .size   _start, . - _start

        .include "language.s"
        .include "kernel.s"
