! The objects and methods that every program has.

        begin_object nil, UndefinedObject, POINTERS|PINNED
        end_object
        begin_object true, True, POINTERS|PINNED
        end_object
        begin_object false, False, POINTERS|PINNED
        end_object

        class   Object, nil
        .irp    name, Class, UndefinedObject, True, False, Integer, String, Array, Method
        class   \name
        .endr
        .irp    name, Context, Closure, Process, LinkedList
        class   \name
        .endr
        class   Semaphore, LinkedList

        .irp    priority, 1, 2, 3, 4
        pinned  runnable_\priority, LinkedList, nil, nil
        .endr
        pinned  runnable_lists, Array, runnable_1, runnable_2, runnable_3, runnable_4

        primitive Integer, plus, plus, 1
        primitive Integer, minus, minus, 1
        primitive Integer, less, less, 1
        primitive Object, pause, pause
        primitive Object, print, print
        primitive Object, copy, copy
        primitive Object, become, become, 1
        primitive Object, become_forward, become_forward, 1
        primitive Object, yield, yield
        primitive Object, headroom, headroom
        primitive Array, at, at, 1
        primitive Array, at_put, at_put, 2
        primitive Closure, value, value
        primitive Closure, value_with, value, 1
        primitive Closure, fork, fork, 2
        primitive Semaphore, wait, wait
        primitive Semaphore, signal, signal
        primitive Method, same_code, same_code, 2
        primitive Method, pc_data, pc_data
        primitive Method, pic_data, pic_data
        primitive Method, constituents, constituents

! What a branch makes of an object that is no boolean.
        method  Object, must_be_boolean
        push_literal true
        answer
        end_method
