! struct pair { float x, y; };
! int differs(struct pair p) { return !(p.x < p.y); }
        .global differs
differs:
look:   fcmps   %f0, %f1
        mov     1, %o0
        movl    %fcc0, 0, %o0
        retl
         nop
