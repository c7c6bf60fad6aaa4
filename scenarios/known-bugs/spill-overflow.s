! A task whose stack is the first KB of writable memory, with room for 10 frames. Link it first,
! then kernel.s, then a file that gives the `depth` of its calls.

        .data
        .global task_stack, main, on_trap, task, parse
task_stack:
        .skip   1024

        .text
main:   save    %sp, -96, %sp
        set     task_stack + 1024 - 96, %sp
        call    task
         nop
        ta      0

task:   save    %sp, -96, %sp
        set     depth, %l0
        call    parse
         ld     [%l0], %o0
        ret
         restore

parse:  save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    parse
         nop
1:      ret
         restore

on_trap:
        ba,a    halt
