! scale was compiled while factor was 2, and so doubles. Then a call changes factor.
        .global main, change_factor
main:   save    %sp, -96, %sp
        call    scale
         mov    14, %o0
        ret
         restore %o0, 0, %o0

scale:  save    %sp, -104, %sp
scale_complete:
        call    change_factor
         nop
resumed:
        ret
         restore %i0, %i0, %o0          ! right only while factor is 2
slow_path:                              ! stands in for an interpreter: it assumes nothing
        set     factor, %l0
        ld      [%l0], %l0
        smul    %i0, %l0, %i0
        ret
         restore
scale_end:

change_factor:
        save    %sp, -96, %sp
        set     factor, %l0
        mov     3, %l1
        st      %l1, [%l0]
changed:
        ret
         restore

        .data
factor: .word   2
scale_method:
        .word   0
scale_bytecodes:
        .word   0
