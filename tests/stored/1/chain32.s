! A sound chain of calls for the scenarios to damage. The frame of "varying" has no fixed size.
        .global _start
_start: call    first
         nop
        mov     1, %g1                  ! exit
        ta      0x10

first:  save    %sp, -96, %sp
        call    varying
         mov    32, %o0
        ret
         restore %g0, 0, %o0

varying:
        save    %sp, -96, %sp
        sub     %sp, %i0, %sp
        call    third
         nop
        ret
         restore

third:  save    %sp, -96, %sp
        call    last
         nop
        ret
         restore

last:   save    %sp, -96, %sp
inside: ret
         restore

        .data
datum:  .word   0
