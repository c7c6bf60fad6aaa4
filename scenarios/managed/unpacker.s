! A runtime that deoptimizes by itself. `service` turns the return of `compiled` aside to its
! handler, which replaces that frame with those of `outer` and `inner`. The program exits with 111.

        .global _start, main, service, outer, inner
_start: call    main
         nop
        mov     1, %g1
        ta      0x10

main:   save    %sp, -96, %sp
        call    compiled
         mov    100, %l0
        ret
         restore %o0, %l0, %o0

compiled:
        save    %sp, -112, %sp
compiled_complete:
        call    service
         nop
        ret
         restore
handler:
        restore
        save    %sp, -96, %sp
        mov     10, %l0
        set     outer_call, %o7
        save    %sp, -96, %sp
rebuilt:
        set     inner_resume, %g1
        jmp     %g1
         mov    1, %l0
compiled_end:

service:
        save    %sp, -96, %sp
        call    patch
         nop
        ret
         restore

! Stores the original pc in the compiled frame, and patches the %i7 that `service` has saved.
patch:  save    %sp, -96, %sp
        ta      3
        ld      [%fp + 56], %l0
        ld      [%fp + 60], %l1
        add     %l1, 8, %l1
        st      %l1, [%l0 + 96]
        set     handler - 8, %l1
        st      %l1, [%fp + 60]
patched:
        ret
         restore

outer:  save    %sp, -96, %sp
outer_call:
        call    inner
         mov    10, %l0
        ret
         restore %o0, %l0, %o0

inner:  save    %sp, -96, %sp
        mov     1, %l0
inner_resume:
        ret
         restore %l0, 0, %o0
