# Every synthetic instruction of the V8 manual, and each way to write an operand.
_start: cmp %o0, %o1;  cmp %o0, -5;  tst %l3
        jmp %o0;  jmp %o0 + 8;  jmp %o0 + %o1;  jmp 64;  jmpl %g1 - 4, %o7
        call _start;  call _start, 2;  call %g1;  call %g1, 0;  call %g1 + 8;  call %g1 + %g2, 1
        ret;  retl;  save;  restore;  nop;  unimp;  unimp 12
        set _start + 4, %o0;  set later, %o0;  set 2f - 1f, %o0
1:      not %o0;  not %o0, %o1;  neg %o0;  neg %o0, %o1
2:      set 2b - 1b, %o0
        inc %o0;  inc 4, %o0;  inccc %o0;  inccc 4, %o0
        dec %o0;  dec 4, %o0;  deccc %o0;  deccc 4, %o0
        btst 4, %o0;  btst %o1, %o0;  bset 4, %o0;  bset %o1, %o0
        bclr 4, %o0;  bclr %o1, %o0;  btog 4, %o0;  btog %o1, %o0
        clr %o0;  clr [%o0];  clr [%fp - 4];  clrb [%o0 + %o1];  clrh [%o0 + 2]
        mov 5, %o0;  mov %o1, %o0;  mov %y, %o0;  mov %o0, %y;  mov 5, %y
        mov %asr17, %o0;  mov %o0, %asr17;  wr %o0, %y;  wr 5, %y
        b 1b;  b,a 1f;  fb 1b;  t 5;  ta %o0;  ta %o0 + 5;  ta %o0 + %o1
1:      add 5, %o0, %o1;  or %lo(_start), %o0, %o0;  smul 3, %o0, %o0;  andcc 1, %o0, %g0
        ld [%o0],%r9;  ld [%o0+0], %r31;  ld [8], %o0;  ld [8 + %o0], %o0;  ld [%fp + -8], %o0
        ld [%fp - 8 + 4], %o0;  ld [%g1 + %lo(_start + 4)], %f1;  ld [%lo(_start) + %g1], %o0
        stub %o0, [%o1];  stsb %o0, [%o1];  stuh %o0, [%o1];  stsh %o0, [%o1]
        stuba %o0, [%o1] 10;  stsha %o0, [%o1 + %o2] (5 + 5);  iflush %o0
        sethi %hi(0x12345678), %o0;  sethi 0x3fffff, %o0;  mov 'a', %o0;  mov ';', %o0
        sethi %pc22(far), %l7;  add %l7, %pc10(far + 4), %l7
        save %sp, -(92 + later) & -8, %sp
later = 20
        .data
far:    .word 0
