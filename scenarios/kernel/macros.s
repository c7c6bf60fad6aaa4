! What the files of the kernel share.

PSR_CWP = 0x1f
PSR_ET = 0x20
PSR_S = 0x80
PSR_PIL = 0xf00

        .macro  function name
        .global \name
        .type   \name, #function
\name:
        .endm

        .macro  end_of name
        .size   \name, . - \name
        .endm

! A write to %psr, %wim or %y may take three instructions to have its effect.
        .macro  settle
        nop
        nop
        nop
        .endm

        .macro  get_last_window to
        sethi   %hi(last_window), \to
        ld      [\to + %lo(last_window)], \to
        .endm
