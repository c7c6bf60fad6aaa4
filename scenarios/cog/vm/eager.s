! Become as it was before forwarders, to compare with. Every frame goes to the heap, and every
! reference there is rewritten. %l5 and %l7 are the objects; %l6 is set for a two-way become.

        part    become_eagerly
        do      evict_all
        special ACTIVE_PROCESS, %o1
        stwd    %o0, [%o1+TOP_CONTEXT]
        do      discard_all_code
        do      flush_method_cache
        get     heap_start, %l0
1:      bytes_of %l0, %l1
        format_of %l0, %l2
        mov     %l1, %o1
        when    %l2, e, POINTERS, 2f
        when    %l2, ne, METHOD, 5f
        do      method_header, %l0
2:      when    %o1, e, 0, 5f
        sub     %o1, W, %o1
        add     %l0, %o1, %o2
        ldw     [%o2+BODY], %o0
        when    %o0, e, %l5, 4f
        when    %o0, ne, %l7, 2b
        when    %l6, e, 0, 2b
        stwd    %l5, [%o2+BODY]
        goto    2b
4:      stwd    %l7, [%o2+BODY]
        goto    2b
5:      add     %l0, %l1, %l0
        add     %l0, BODY, %l0
        round_up %l0
        get     heap_end, %o0
        when    %l0, lu, %o0, 1b
        goto    run_active_process
