! return differs(1, (struct wide){ 42 });
        .global main
main:   save    %sp, -176, %sp
        mov     1, %o0
        call    differs
         mov    42, %o2
        ret
         restore %o0, 0, %o0
