# What the V9 manual adds to the synthetic instructions and names of V8.
_start: setx _start, %g1, %o0;  setuw _start, %o0;  setsw _start, %o0;  setx wide, %g1, %o0
        signx %o0;  signx %o0, %o1;  clruw %o0;  clruw %o0, %o1;  clrx [%o0 + 8]
        cas [%o0], %o1, %o2;  casl [%o0], %o1, %o2;  casx [%o0], %o1, %o2;  casxl [%o0], %o1, %o2
        b %xcc, _start;  ba,a,pt %icc, _start;  fb,pn %fcc1, _start
        rd %ccr, %o0;  wr %o0, 0, %ccr;  wr %g0, 0x80, %asi;  rd %pc, %o7;  rd %tick, %o0
        wr %o0, 4, %fprs;  wrpr %o0, %pil;  wrpr 5, %pil;  wrpr 5, %o0, %pil;  rdpr %tick, %o0
        rdpr %ver, %o0;  rdpr %fq, %o0;  wr %g0, 1, %set_softint;  rd %sys_tick, %o0
        lduw [%o0], %o1;  stw %o0, [%o1];  stuw %o0, [%o1];  stsw %o0, [%o1]
        lduwa [%o0] #ASI_PRIMARY_LITTLE, %o1;  stwa %o0, [%o1] %asi;  ldxa [%o0] #ASI_PNF, %o1
        ldda [%o0] #ASI_BLK_P, %f0;  stda %f0, [%o0] #ASI_BLK_COMMIT_P
        ldtw [%o0], %o2;  sttw %o2, [%o0];  flush [%o0 + 8];  illtrap 4
        membar #StoreLoad | #LoadLoad;  membar #Sync;  membar 15
        prefetch [%o0], #one_write;  prefetch [%o0 + 64], 20
        fzerod %f0;  fsrc2d %f2, %f4;  fpcmpeq16 %f0, %f2, %o0;  edge8cc %o0, %o1, %o2
        fcmpd %fcc0, %f0, %f2;  ta %icc, 5;  tne %xcc, %o0
        sethi %hh(wide), %o0;  or %o0, %hm(wide), %o0;  sethi %lm(wide), %o0
        sethi %uhi(wide), %o0;  or %o0, %ulo(wide), %o0
        sethi %h44(middle), %o0;  or %o0, %m44(middle), %o0;  or %o0, %l44(middle), %o0
        sethi %hix(-0x12345), %o0;  xor %o0, %lox(-0x12345), %o0
        ldx [%g1 + %lo(_start) + 8], %o0
wide = 0x123456789abcdef0
middle = 0xabc12345678
