! The VM with no program of its own, to resume an image in.
        .include "vm/vm.s"
        end_program 0
