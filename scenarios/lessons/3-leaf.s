! A routine that calls nothing can borrow its caller's window.
        .global main
main:   save    %sp, -96, %sp
        mov     2, %l0
        mov     17, %o0
        call    larger
         mov    40, %o1
        ret
         restore %o0, %l0, %o0          ! 40 + 2

larger: subcc   %o0, %o1, %o2
        bl,a    done                    ! ",a": the slot runs only if the branch is taken
         mov    %o1, %o0
done:   retl                            ! jumps to %o7 + 8
         nop
