! The scan looks for every frame's receiver where an interpreted frame has it.
MISTAKE = 1
        .include "become.s"
