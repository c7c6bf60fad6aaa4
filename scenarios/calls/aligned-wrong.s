! return differs(1, (struct wide){ 42 });, with the struct in the very next word.
        .global main
main:   save    %sp, -176, %sp
        mov     1, %o0
        call    differs
         mov    42, %o1
        ret
         restore %o0, 0, %o0
