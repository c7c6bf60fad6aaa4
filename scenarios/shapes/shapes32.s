! One routine for each frame shape of the 32-bit ABI. Labels mark the instructions to stop at.
        .global _start
_start: call    main
         nop
        mov     1, %g1                  ! exit
        ta      0x10

main:   save    %sp, -120, %sp
call_framed:
        call    framed
call_slot:
         mov    5, %o0
        call    leaf_with_locals
         nop
        call    tail_by_restore
         nop
        call    tail_by_g1
         nop
        add     %fp, -8, %o0
        st      %o0, [%sp+64]           ! where the struct goes
call_struct:
        call    make_pair
         nop
        unimp   8
after_struct:
        call    dynamic
         mov    40, %o0
        call    big
         nop
        mov     77, %g1
        st      %g1, [%sp+92]           ! the seventh argument
        call    seventh
         nop
        call    find_pc
         nop
        set     dispatch, %g1
        call    %g1
         mov    1, %o0
        call    flat
         nop
        call    two_windows
         nop
        ret
         restore %g0, 0, %o0

leaf:   retl
         add    %o0, 1, %o0

framed: save    %sp, -96, %sp
framed_body:
        mov     %i0, %o0
framed_call:
        call    leaf
         nop
        restore %o0, 0, %o0
framed_restored:
        retl
framed_last:
         nop

leaf_with_locals:
        add     %sp, -104, %sp
locals_taken:
        st      %o0, [%sp+96]
        retl
locals_going:
         add    %sp, 104, %sp

tail_by_restore:
        save    %sp, -96, %sp
        call    tail_target
tail_restore:
         restore

tail_by_g1:
        mov     %o7, %g1
        call    tail_target
tail_move:
         mov    %g1, %o7

tail_target:
        retl
         nop

make_pair:
        save    %sp, -96, %sp
pair_body:
        ld      [%fp+64], %i0
        std     %g0, [%i0]
        jmp     %i7+12
         restore

dynamic:
        save    %sp, -96, %sp
dynamic_before:
        sub     %sp, %i0, %sp
dynamic_after:
        ret
         restore

big:    set     -9096, %g1
big_save:
        save    %sp, %g1, %sp
big_body:
        ret
         restore

seventh:
        save    %sp, -96, %sp
seventh_body:
        ld      [%fp+92], %i0
        ret
         restore

! A leaf that calls: it keeps its return address in %g1 meanwhile.
find_pc:
        mov     %o7, %g1
        call    pc_thunk
         nop
        mov     %g1, %o7
        retl
         nop

pc_thunk:
        retl
         mov    %o7, %o3

dispatch:
        save    %sp, -112, %sp
        set     cases, %l0
        sll     %i0, 2, %l1
        ld      [%l0+%l1], %l0
        jmp     %l0
         nop
case_zero:
        ret
         restore
case_one:
        call    leaf
         nop
        ret
         restore

! No window: the return address goes on the stack, as with GCC's -mflat.
flat:   add     %sp, -96, %sp
        st      %o7, [%sp+92]
        call    flat_callee
         nop
        ld      [%sp+92], %o7
        retl
         add    %sp, 96, %sp

flat_callee:
        save    %sp, -96, %sp
flat_callee_body:
        ret
         restore

two_windows:
        save    %sp, -96, %sp
        save    %sp, -96, %sp
second_window:
        restore
        ret
         restore

        .section .rodata
        .align  4
cases:  .word   case_zero, case_one
