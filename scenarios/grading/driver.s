! The teacher's half: prints what sum(array, count) gives for four numbers and for none.
        .global main
main:   save    %sp, -96, %sp
        set     numbers, %o0
        call    sum
         mov    4, %o1
        mov     %o0, %l1
        set     numbers, %o0
        call    sum
         clr    %o1
        mov     %o0, %o2
        set     format, %o0
        call    printf
         mov    %l1, %o1
        ret
         restore %g0, 0, %o0

        .data
numbers: .word  30, -5, 10, 7
format: .asciz  "%d %d\n"
