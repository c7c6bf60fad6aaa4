! Calls each function of a table that the assembler gathers, with the arguments %l0 and %l1.
.macro call_each table
        set     \table, %l2
8:      ldn     [%l2], %l3
        cmp     %l3, 0
        be      9f
         add    %l2, .Lword, %l2
        ldn     [%l3], %l3
        add     %l3, 1, %l4             ! 0 and -1 mark the ends of a .ctors list
        cmp     %l4, 1
        bleu    8b
         mov    %l0, %o0
        call    %l3
         mov    %l1, %o1
        ba,a    8b
9:
.endm

! The program's .init and .fini sections come between these.
.irp name, init, fini
        .section .\name\().first
_\name: save    %sp, -24 * .Lword, %sp
        .section .\name\().last
        ret
         restore
        .type   _\name, #function
        .size   _\name, . - _\name
.endr
