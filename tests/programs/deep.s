! A recursion 1,250 frames deep, in a little over 10,000 steps.
_start: call down
         mov 1250, %o0
        mov 1, %g1
        ta 0x10
down:   save %sp, -96, %sp
        subcc %i0, 1, %o0
        be 1f
         mov %i0, %l0
        call down
         st %l0, [%fp-4]
1:      ret
         restore %o0, %l0, %o0
