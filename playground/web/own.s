! Reads n, and prints n factorial. Change anything.
define(n_r, l0)                 ! m4: %n_r is %l0

        .data
prompt: .asciz  "n? "
format: .asciz  "%d"
answer: .asciz  "%d! = %d\n"

        .text
        .global main
main:   save    %sp, -104, %sp
        set     prompt, %o0
        call    printf
         nop
        set     format, %o0
        call    scanf
         add    %fp, -4, %o1
        ld      [%fp - 4], %n_r
        call    factorial
         mov    %n_r, %o0
        mov     %o0, %o2
        set     answer, %o0
        call    printf
         mov    %n_r, %o1
        ret
         restore %g0, 0, %o0

factorial:
        save    %sp, -96, %sp
        subcc   %i0, 1, %o0
        ble,a   done
         mov    1, %i0
        call    factorial
         nop
        smul    %i0, %o0, %i0
done:   ret
         restore
