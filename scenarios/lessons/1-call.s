! A call, its delay slot and the way back.
        .global main
main:   save    %sp, -96, %sp
the_call:
        call    double
         mov    21, %o0                 ! the delay slot: it runs before double does
back:   ret
         restore %o0, 0, %o0            ! the result becomes the exit status

double: save    %sp, -96, %sp
inside: add     %i0, %i0, %i0
        ret                             ! jumps to %i7 + 8
         restore
