! Tasks that take turns, and the devices. The code that booted is task 0.

        .include "macros.s"

MOST_TASKS = 4
STACK_SHIFT = 13                        ! each stack of the pool has 8 KiB

DEVICES = 0x80000000
UART_DATA = 0x100
UART_STATUS = 0x104
UART_EMPTY = 4
IRQ_MASK = 0x240
TIMER_RELOAD = 0x314
TIMER_CONTROL = 0x318
TIMER_LEVEL = 6
TIMER_START = 0xf                       ! enable, restart, load and interrupt
TICK = 100                              ! in microseconds

! Only safe while interrupts are masked: a switch between `rd` and `wr` could change the CWP.
        .macro  unmask_interrupts
        rd      %psr, %l7
        andn    %l7, PSR_PIL, %l7
        wr      %l7, %psr
        settle
        .endm

        .text
! Lets `main` create tasks, starts the timer, and returns when they have all ended.
        function run_kernel
        save    %sp, -96, %sp
        call    main
         nop
        set     DEVICES, %l0
        mov     1 << TIMER_LEVEL, %l1
        st      %l1, [%l0 + IRQ_MASK]
        mov     TICK - 1, %l1
        st      %l1, [%l0 + TIMER_RELOAD]
        mov     TIMER_START, %l1
        st      %l1, [%l0 + TIMER_CONTROL]
        unmask_interrupts
        set     ended, %l0
1:      call    yield
         nop
        ld      [%l0], %l1
        sethi   %hi(last_task), %l2
        ld      [%l2 + %lo(last_task)], %l2
        cmp     %l1, %l2
        bne     1b
         nop
        ret
         restore
        end_of  run_kernel

! create_task(entry): lays out two frames, as if `task_start` had called `switch_task`.
        function create_task
        set     last_task, %o1
        ld      [%o1], %o2
        inc     %o2
        st      %o2, [%o1]
        sll     %o2, STACK_SHIFT, %o3
        set     stack_pool - 96, %o1
        add     %o1, %o3, %o3           ! the frame of `task_start`
        st      %o0, [%o3]              ! its %l0
        clr     [%o3 + 56]              ! its %fp, which ends a walk
        clr     [%o3 + 60]
        sub     %o3, 96, %o4            ! the frame of `switch_task`
        st      %o3, [%o4 + 56]
        set     task_start - 8, %o1
        st      %o1, [%o4 + 60]
        sll     %o2, 2, %o2
        set     saved_sp, %o1
        retl
         st     %o4, [%o1 + %o2]
        end_of  create_task

        function task_start
        unmask_interrupts
        call    %l0
         nop
        set     ended, %l1
1:      ld      [%l1], %l2              ! an atomic increment, as this may be preempted
        add     %l2, 1, %l3
        casa    [%l1] 0xb, %l2, %l3
        cmp     %l2, %l3
        bne     1b
         nop
2:      call    yield                   ! a task that has ended gives each turn away
         nop
        ba      2b
         nop
        end_of  task_start

        function yield
        ta      8
        retl
         nop
        end_of  yield

! The timer's handler, on the interrupt stack.
        function on_tick
        save    %sp, -96, %sp
        call    count_tick
         nop
        ret
         restore
        end_of  on_tick

        function count_tick
        set     ticks, %o0
        ld      [%o0], %o1
        inc     %o1
        retl
         st     %o1, [%o0]
        end_of  count_tick

! Gives the processor to the next task. Interrupts are masked.
        function schedule
        save    %sp, -96, %sp
        set     current_task, %l0
        ld      [%l0], %l1
        sethi   %hi(last_task), %l2
        ld      [%l2 + %lo(last_task)], %l2
        cmp     %l1, %l2
        bne     1f
         add    %l1, 1, %l3
        clr     %l3
1:      st      %l3, [%l0]
        set     saved_sp, %l0
        sll     %l1, 2, %l1
        sll     %l3, 2, %l3
        add     %l0, %l1, %o0
        call    switch_task
         add    %l0, %l3, %o1
        ret
         restore
        end_of  schedule

! switch_task(&old_sp, &new_sp). With every older window in memory, a task is just its sp: the
! last `restore` underflows, and fills from the new stack.
        function switch_task
        save    %sp, -96, %sp
        get_last_window %o0
        call    flush_windows
         dec    %o0                     ! two less than there are windows
        std     %fp, [%sp + 56]
        st      %sp, [%i0]
        ld      [%i1], %sp
        ldd     [%sp + 56], %fp
        ret
         restore
        end_of  switch_task

! flush_windows(n): calls n deep, so that overflow traps push the older windows out.
        function flush_windows
        save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        be      1f
         nop
        call    flush_windows
         nop
1:      ret
         restore
        end_of  flush_windows

! print(text)
        function print
        set     DEVICES, %o1
1:      ldub    [%o0], %o2
        tst     %o2
        be      3f
         inc    %o0
2:      ld      [%o1 + UART_STATUS], %o3
        btst    UART_EMPTY, %o3
        bz      2b
         nop
        ba      1b
         st     %o2, [%o1 + UART_DATA]
3:      retl
         nop
        end_of  print

        .bss
        .align  8
        .global ticks
ticks:  .skip   4
current_task:
        .skip   4
last_task:
        .skip   4
ended:  .skip   4                       ! how many tasks have
saved_sp:
        .skip   4 * MOST_TASKS
        .type   stack_pool, #object
stack_pool:
        .skip   (MOST_TASKS - 1) << STACK_SHIFT
        .size   stack_pool, . - stack_pool
