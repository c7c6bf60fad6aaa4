! Two names for one register.
        .global main
main:   save    %sp, -96, %sp
        mov     7, %l0
        mov     50, %o0
        call    subtract
         mov    15, %o1
back:   ret
         restore %o0, %l0, %o0          ! 35 + 7

subtract:
        save    %sp, -96, %sp
        sub     %i0, %i1, %l0           ! not main's %l0
inside: mov     %l0, %i0
        ret
         restore
