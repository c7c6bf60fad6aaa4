! fill writes 18 words into a buffer of 2.
        .global main
main:   save    %sp, -96, %sp
        call    fill
         nop
        ret
         restore %g0, 0, %o0

fill:   save    %sp, -104, %sp
        call    helper                  ! with few windows, this spills main's
         nop
        set     intruder - 8, %l0
        mov     -8, %l1                 ! the buffer starts at %fp - 8
next:   st      %l0, [%fp + %l1]
        cmp     %l1, 60
        bl      next
         add    %l1, 4, %l1
filled: ret
         restore

helper: save    %sp, -96, %sp
        ret
         restore

        .align  8                       ! the saved %fp gets the same value, and must pass for an sp
intruder:
        call    exit
         mov    66, %o0
