        .data
        .align  8
optarg: .nword  0
optind: .word   1
opterr: .word   1
optopt: .word   '?'
