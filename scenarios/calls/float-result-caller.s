! struct pair { float x, y; } p = get();
! return !(p.x < p.y);
        .global main
main:   save    %sp, -176, %sp
        call    get
         nop
look:   fcmps   %f0, %f1
        mov     1, %i0
        movl    %fcc0, 0, %i0
        ret
         restore
