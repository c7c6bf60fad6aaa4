! How deep the task of spill-overflow.s calls.
        .data
        .global depth
depth:  .word   8
