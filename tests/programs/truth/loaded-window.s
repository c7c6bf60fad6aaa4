! A switch with a window of its own loads a task's registers over it, and returns into the task.
        .include "marks.inc"
_start: call    switch
         nop
switch: save    %sp, -96, %sp
        sub     %sp, 4000, %sp
        clr     %fp
        set     task - 8, %o7
        retl
         nop
        function task
        frames  1
        exit
