! One task, which loads a word from an odd address.

        .include "macros.s"

        .text
        function main
        save    %sp, -96, %sp
        set     parser, %o0
        call    create_task
         nop
        ret
         restore
        end_of  main

        function parser
        save    %sp, -96, %sp
        call    yield
         nop
        set     packet + 1, %o0
        call    read_length
         nop
        ret
         restore
        end_of  parser

        function read_length
        ld      [%o0], %o0
        retl
         nop
        end_of  read_length

        .data
        .align  4
packet: .byte   1, 0, 0, 0, 42
