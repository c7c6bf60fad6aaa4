! A small virtual machine with HotSpot's frames, for either word size. vm32.map.json and
! vm64.map.json describe it.
!
! With no argument it makes this chain of calls, and exits with 85:
!
!   main -> java_call -> call stub -> Demo.main (interpreted) -> i2c
!     -> Demo.outer with Demo.inner inlined (compiled) -> poll stub; resolve stub -> c2i
!     -> Demo.work (interpreted) -> service (C) -> java_call -> call stub -> i2c
!     -> Demo.nested (compiled) -> Demo.deep (compiled) -> Demo.clock (wrapper) -> clock (C)
!
! With an argument it calls a bytecode method and a native one for each type of result.

        .section .rodata
.Lprobe: .nword 0
W = . - .Lprobe                         ! the word size

        .if W == 8
BIAS = 2047
LOG_W = 3
ABI_WORDS = 22
        .else
BIAS = 0
LOG_W = 2
ABI_WORDS = 23
        .endif

        .macro  ldw from, to
        .if W == 8
        ldx     \from, \to
        .else
        ld      \from, \to
        .endif
        .endm

        .macro  stwd from, to
        .if W == 8
        stx     \from, \to
        .else
        st      \from, \to
        .endif
        .endm

! A method is seven words.
CODE = 0
MAX_LOCALS = W
PARAMETERS = 2 * W
MAX_STACK = 3 * W
CACHE = 4 * W
ENTRY = 5 * W                           ! where an interpreted caller goes
TARGET = 6 * W                          ! its compiled code, or its C function

! The thread, in %g2, begins with its anchor.
LAST_SP = 0
LAST_PC = W
FLAGS = 2 * W

! The sp goes last, so that whoever sees it also sees the rest.
        .macro  set_anchor
        add     %sp, BIAS, %g1
        stwd    %g1, [%g2+LAST_SP]
        .endm

        .macro  clear_anchor
        stwd    %g0, [%g2+LAST_SP]
        stwd    %g0, [%g2+LAST_PC]
        st      %g0, [%g2+FLAGS]
        .endm

! ---- C code ----

        .text
        .global _start
_start: set     thread, %g2
        ldw     [%sp+BIAS+16*W], %o0    ! argc
        set     stack_base-256-BIAS, %sp
        call    main
         nop
        mov     1, %g1                  ! exit
        .if W == 8
        ta      0x6d
        .else
        ta      0x10
        .endif

main:   save    %sp, -192, %sp
        cmp     %i0, 1
        bne     1f
         nop
        set     demo_main, %o0
        call    java_call
         nop
        ret
         restore %o0, 0, %o0
1:      set     givers, %l1
        set     givers_end, %l2
2:      call    java_call
         mov    %l1, %o0
        add     %l1, 7*W, %l1
        cmp     %l1, %l2
        bne     2b
         nop
        ret
         restore %g0, 0, %o0

! java_call(method) calls method(object, 5). Its call wrapper is the method, then the anchor.
java_call:
        save    %sp, -224, %sp
        add     %fp, BIAS-4*W, %o0
        stwd    %i0, [%o0]
        ldw     [%g2+LAST_SP], %l0
        stwd    %l0, [%o0+W+LAST_SP]
        ldw     [%g2+LAST_PC], %l0
        stwd    %l0, [%o0+W+LAST_PC]
        ld      [%g2+FLAGS], %l0
        st      %l0, [%o0+W+FLAGS]
        clear_anchor
        call    call_stub
         mov    %i0, %o1
        ld      [%fp+BIAS-3*W+FLAGS], %l0
        st      %l0, [%g2+FLAGS]
        ldw     [%fp+BIAS-3*W+LAST_PC], %l0
        stwd    %l0, [%g2+LAST_PC]
        ldw     [%fp+BIAS-3*W+LAST_SP], %l0
        stwd    %l0, [%g2+LAST_SP]
        ret
         restore %o0, 0, %o0

service:
        save    %sp, -176, %sp
in_service:
        set     demo_nested, %o0
        call    java_call
         nop
        set     upcall_result, %l0
        stwd    %o0, [%l0]
        ret
         restore

at_safepoint:
        retl
         nop

resolve:
        retl
         nop

clock:  save    %sp, -176, %sp
in_clock:
        ret
         restore %g0, 11, %o0

! The C functions of the native givers.
give_bits:
        set     narrow_bits, %o0
        ld      [%o0], %o0
        set     one_and_a_half, %g1
        retl
         ld     [%g1], %f0
give_wide:
        set     long_bits, %g1
        ldw     [%g1], %o0
        ld      [%g1+4], %o1
        retl
         ldd    [%g1+8], %f0
give_object:
        set     object, %o0
        retl
         nop

! ---- The call stub: (wrapper, method) ----

call_stub:
        save    %sp, -208, %sp
        set     reference, %l1
        ldw     [%l1], %l1
        stwd    %l1, [%fp+BIAS-W]
        mov     5, %l1
        st      %l1, [%fp+BIAS-2*W]
        add     %fp, BIAS-3*W, %l0      ! Lentry_args
call_stub_complete:
        mov     %i1, %g5
        add     %l0, W, %g4
        ldw     [%g5+ENTRY], %g3
        mov     %sp, %l5
        call    %g3
         mov    %sp, %o5
call_stub_return:
        mov     %l5, %sp
        ret
         restore %o0, 0, %o0
call_stub_end:

! ---- The interpreter. A bytecode is an operation and an operand. ----

        .macro  build_frame
        ldw     [%g5+MAX_LOCALS], %g1
        ldw     [%g5+PARAMETERS], %g3
        sub     %g1, %g3, %g1
        add     %g1, 1, %g1
        and     %g1, -2, %g1
        sll     %g1, LOG_W, %g1
        sub     %sp, %g1, %sp           ! the extra locals lie in the caller's frame
        ldw     [%g5+MAX_STACK], %g1
        add     %g1, 6+ABI_WORDS+1, %g1
        and     %g1, -2, %g1
        sll     %g1, LOG_W, %g1
        neg     %g1
        save    %sp, %g1, %sp
        mov     %g5, %l2                ! Lmethod
        sll     %g3, LOG_W, %l3
        add     %g4, %l3, %l3
        sub     %l3, W, %l3             ! Llocals
        add     %fp, BIAS-6*W, %l4      ! Lmonitors
        sub     %l4, W, %l0             ! Lesp
        ldw     [%l2+CODE], %l1         ! Lbcp
        ldw     [%l2+CACHE], %l6        ! LcpoolCache
        stwd    %g0, [%l4]              ! oop_temp
        ldw     [%l2+MAX_LOCALS], %g1
        sub     %g1, %g3, %g1
1:      subcc   %g1, 1, %g1
        sub     %g4, W, %g4
        bge,a   1b
        stwd    %g0, [%g4]
        .endm

interpreter:
        build_frame
dispatch:
        ldub    [%l1], %g1
        ldub    [%l1+1], %o0
        sll     %o0, LOG_W, %o1
        set     templates, %g3
        sll     %g1, 2, %g1
        ld      [%g3+%g1], %g3
        jmp     %g3
         sub    %l3, %o1, %o2           ! the address of local number %o0
push_int:
        st      %o0, [%l0]
pushed: sub     %l0, W, %l0
next:   ba      dispatch
         add    %l1, 2, %l1
do_load:
        ldw     [%o2], %o0
push_word:
        ba      pushed
        stwd    %o0, [%l0]
do_store:
        ldw     [%l0+W], %o0
        stwd    %o0, [%o2]
        ba      next
         add    %l0, W, %l0
do_add: ld      [%l0+W], %o0
        ld      [%l0+2*W], %o1
        add     %l0, 2*W, %l0
        ba      push_int
         add    %o0, %o1, %o0
do_field:
        ldw     [%l0+W], %o0
        add     %l0, W, %l0
        ba      push_int
         ld     [%o0], %o0
do_word:                                ! pushes the word that a cache entry points to
        ldw     [%l6+%o1], %o0
        ba      push_word
        ldw     [%o0], %o0
do_wide:                                ! the same for a long or double, in the lower of two slots
        ldw     [%l6+%o1], %o0
        ldd     [%o0], %o0
        sub     %l0, W, %l0
        st      %o0, [%l0]
        ba      pushed
         st     %o1, [%l0+4]
do_lock:                                ! of a local, while the expression stack is empty
        ldw     [%o2], %o0
        sub     %sp, 2*W, %sp
        stwd    %g0, [%l4-2*W]
        stwd    %o0, [%l4-W]
        sub     %l0, 2*W, %l0
        ba      next
         sub    %l4, 2*W, %l4
do_service:
        set_anchor
service_call:
        call    service
         nop
service_return:
        clear_anchor
service_done:
        ba,a    next
do_invoke:
        ldw     [%l6+%o1], %g5
        add     %l0, W, %g4
        ldw     [%g5+ENTRY], %g3
        mov     %sp, %l5                ! Llast_SP
        call    %g3
         mov    %sp, %o5
return_point:
        mov     %l5, %sp
        ldub    [%l1+1], %g1
        sll     %g1, LOG_W, %g1
        ldw     [%l6+%g1], %g1
        ldw     [%g1+PARAMETERS], %g1
        sll     %g1, LOG_W, %g1
        add     %l0, %g1, %l0
continue_point:
        ba,a    push_int
throw_point:                            ! no method has a handler, so the result is 99
        mov     99, %i0
        ret
         restore %i5, 0, %sp
do_return:
        ld      [%l0+W], %i0
        ret
         restore %i5, 0, %sp

native_entry:
        build_frame
native_complete:
        ldw     [%l2+TARGET], %g3
        set_anchor
        call    %g3
         nop
        clear_anchor
        std     %f0, [%fp+BIAS-2*W]     ! d_scratch
        .if W == 8
        stx     %o0, [%fp+BIAS-4*W]     ! l_scratch
        .else
        std     %o0, [%fp-4*W]
        .endif
        set     object, %g1
        cmp     %o0, %g1
        be,a    native_result
        stwd    %o0, [%fp+BIAS-6*W]     ! oop_temp
native_result:
        ret
         restore %i5, 0, %sp
interpreter_end:

! ---- Adapters, for methods that take an object and an int ----

i2c:    sub     %sp, 16, %sp            ! as if for stack arguments
        ldw     [%g4+W], %o0
        ld      [%g4], %o1
i2c_moved:
        ldw     [%g5+TARGET], %g3
        jmp     %g3
         nop
i2c_end:

C2I_WORDS = (2 + ABI_WORDS - 16 + 1) & -2
c2i:    mov     %sp, %o5
        sub     %sp, C2I_WORDS*W, %sp
c2i_moved:
        add     %sp, BIAS+ABI_WORDS*W, %g4
        stwd    %o0, [%g4+W]
        st      %o1, [%g4]
        ldw     [%g5+ENTRY], %g3
        jmp     %g3
         nop
c2i_end:

! ---- Stubs ----

! Keeps the registers that compiled code has live across a poll, and its caller's %i0.
poll_stub:
        mov     %i0, %g3
        save    %sp, -224, %sp
        stwd    %g1, [%sp+BIAS+176]
        stwd    %g3, [%sp+BIAS+184]
        std     %f2, [%sp+BIAS+192]
        .if W == 8
        std     %f32, [%sp+BIAS+200]
        .endif
poll_complete:
        set_anchor
        call    at_safepoint
         nop
poll_return:
        clear_anchor
        ldw     [%sp+BIAS+176], %g1
        ldw     [%sp+BIAS+184], %g3
        ldd     [%sp+BIAS+192], %f2
        ret
         restore %g3, 0, %i0
poll_end:

resolve_stub:
        save    %sp, -176, %sp
resolve_complete:
        set_anchor
        call    resolve
         nop
resolve_return:
        clear_anchor
        set     demo_work, %g5
        set     c2i, %g3
        jmp     %g3
         restore
resolve_end:

! ---- Compiled methods. Each keeps its original pc at sp+176. ----

outer_header:
        .word   0, 0
outer_code:
        save    %sp, -256, %sp
outer_complete:
        mov     %i0, %l0                ! inner's object
        stwd    %i0, [%sp+BIAS+184]     ! the object that inner locks
        mov     0x55, %l4               ! the lock's displaced header
        mov     7, %l1
        set     long_bits, %g1
        ldw     [%g1], %l2              ! with %l3 in 32-bit code
        ld      [%g1+4], %l3
        ldd     [%g1+8], %f2
        .if W == 8
        ldd     [%g1+8], %f32
        .endif
        call    poll_stub
         mov    %i0, %g1
outer_polled:
        std     %f2, [%sp+BIAS+192]
        mov     %g1, %o0
outer_call:
        call    resolve_stub
         mov    %i1, %o1
outer_resumed:
        ld      [%l0], %g1
        add     %o0, %g1, %o0
        add     %o0, %l1, %o0
        call    poll_stub
         add    %o0, 70, %l1
outer_return_poll:
        ret
         restore %l1, 0, %o0
outer_deopt:
        ta      1                       ! a scenario unpacks the frame here
outer_end:

        .macro  forwarder name, callee
\name\()_code:
        save    %sp, -192, %sp
\name\()_complete:
        mov     %i0, %o0
        call    \callee
         mov    %i1, %o1
\name\()_resumed:
        ret
         restore %o0, 1, %o0
\name\()_deopt:
        ta      1
\name\()_end:
        .endm

        forwarder nested, deep_code
        forwarder deep, clock_code

! The wrapper of a native method. If "sloppy" is set, it publishes its sp before its pc.
clock_code:
        save    %sp, -192, %sp
clock_complete:
        set     sloppy, %l0
        ld      [%l0], %l0
        set     clock_resumed, %l1
        tst     %l0
        be,a    1f
        stwd    %l1, [%g2+LAST_PC]
1:      set_anchor
clock_published:
        stwd    %l1, [%g2+LAST_PC]
        call    clock
         nop
clock_resumed:
        clear_anchor
        ret
         restore %o0, 0, %o0
clock_end:

! ---- Data ----

        .section .rodata
        .align  8
long_bits:
        .word   0x01234567, 0x89abcdef
double_bits:
        .double 2.5
narrow_bits:
        .word   0x1234ff81, 0
one_and_a_half:
        .single 1.5, 0
templates:
        .word   push_int, do_load, do_store, do_add, do_field, do_word, do_wide, do_lock
        .word   do_service, do_invoke, do_return
CONST = 0; LOAD = 1; STORE = 2; ADD = 3; FIELD = 4; WORD = 5; WIDE = 6; LOCK = 7
SERVICE = 8; INVOKE = 9; RETURN = 10

main_bytecodes:
        .byte   LOCK,0, LOAD,0, LOAD,0, LOAD,1, INVOKE,0, RETURN,0
outer_bytecodes:
        .byte   CONST,50, LOAD,0, LOAD,1, INVOKE,1, ADD,0, RETURN,0
inner_bytecodes:
        .byte   LOCK,0, CONST,7, STORE,6, CONST,20, LOAD,0, LOAD,1, INVOKE,2
        .byte   ADD,0, LOAD,6, ADD,0, LOAD,0, FIELD,0, ADD,0, RETURN,0
work_bytecodes:
        .byte   LOAD,1, STORE,2, LOAD,0, SERVICE,0, LOAD,2, RETURN,0
nested_bytecodes:
        .byte   LOAD,0, LOAD,1, INVOKE,3, CONST,1, ADD,0, RETURN,0
deep_bytecodes:
        .byte   LOAD,0, LOAD,1, INVOKE,4, CONST,1, ADD,0, RETURN,0
narrow_bytecodes:
        .byte   WORD,5, RETURN,0
float_bytecodes:
        .byte   WORD,6, RETURN,0
object_bytecodes:
        .byte   WORD,7, RETURN,0
long_bytecodes:
        .byte   WIDE,8, RETURN,0
double_bytecodes:
        .byte   WIDE,9, RETURN,0

        .data
        .align  8
thread: .nword  0, 0, 0
deopt_request:
        .nword  0
upcall_result:
        .nword  0
sloppy: .nword  0
reference:
        .nword  object

! Two copies of one constant pool cache, so that a collector has somewhere to move it.
        .irp    name, cache, moved_cache
\name:  .nword  demo_outer, demo_inner, demo_work, demo_deep, demo_clock
        .nword  narrow_bits, one_and_a_half, reference, long_bits, double_bits
        .endr

demo_main:   .nword main_bytecodes,   2, 2, 3, cache, interpreter, 0
demo_outer:  .nword outer_bytecodes,  2, 2, 3, cache, i2c, outer_code
demo_inner:  .nword inner_bytecodes,  7, 2, 3, cache, interpreter, 0
demo_work:   .nword work_bytecodes,   5, 2, 2, cache, interpreter, 0
demo_nested: .nword nested_bytecodes, 3, 2, 2, cache, i2c, nested_code
demo_deep:   .nword deep_bytecodes,   3, 2, 2, cache, i2c, deep_code
demo_clock:  .nword 0,                2, 2, 0, cache, i2c, clock_code

        .macro  giver type, bytecodes, function
give_\type\()_method:   .nword \bytecodes, 2, 2, 2, cache, interpreter, 0
native_\type\()_method: .nword 0, 2, 2, 0, cache, native_entry, \function
        .endm
givers:
        .irp    type, boolean, byte, char, short, int, void
        giver   \type, narrow_bytecodes, give_bits
        .endr
        giver   float, float_bytecodes, give_bits
        giver   long, long_bytecodes, give_wide
        giver   double, double_bytecodes, give_wide
        giver   object, object_bytecodes, give_object
givers_end:

! A method whose frames take over 4096 words.
demo_large:  .nword work_bytecodes, 5, 2, 5000, cache, interpreter, 0

        .align  8
object: .word   3, 0
moved_object:
        .word   3, 0
heap_end:
        .word   0

        .bss
        .align  16
stack_limit:
        .skip   65536
stack_base:
        .skip   16
