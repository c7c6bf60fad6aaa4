! A handler visits older windows by `restore`, and comes back by a write to %psr before it calls.
! `checks` has an early exit with no window, just after a call that would not return.
        .text
        .align  4096
table:  .skip   0x810
        ba      visits                  ! `ta 1`
         rd     %psr, %g1

        .org    table + 4096
        .global _start
        .type   _start, #function
_start: set     table, %g1
        wr      %g1, %tbr
        wr      %g0, 2, %wim
        wr      %g0, 0xfa0, %psr
        set     0x40100000, %sp
        call    outer
         clr    %fp
        wr      %g0, 0xf80, %psr
        ta      0
        .size   _start, . - _start

        .type   outer, #function
outer:  save    %sp, -96, %sp
        mov     1, %l0
        call    checks
         clr    %o0
        call    inner
         nop
        ret
         restore
        .size   outer, . - outer

        .type   checks, #function
checks: tst     %o0
        be      1f
         nop
        save    %sp, -96, %sp
        call    _start
         nop
1:      ba      2f
         nop
2:      jmp     %o7 + 8
         nop
        .size   checks, . - checks

        .type   inner, #function
inner:  save    %sp, -96, %sp
        mov     2, %l0
        ta      1
        ret
         restore
        .size   inner, . - inner

        .type   visits, #function
visits: restore
        restore
        wr      %g1, %psr
        sub     %fp, 96, %sp
        call    service
         mov    3, %l0
        jmp     %l2
         rett   %l2 + 4
        .size   visits, . - visits

        .type   service, #function
service:
        save    %sp, -96, %sp
        ret
         restore
        .size   service, . - service
