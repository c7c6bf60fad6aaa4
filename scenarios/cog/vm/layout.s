! The shapes of objects, frames and machine code, and the VM's variables. The code maps say the same.

        .macro  slots first, names:vararg
NEXT_SLOT = \first
        .irp    name, \names
\name = NEXT_SLOT
NEXT_SLOT = NEXT_SLOT + W
        .endr
        .endm

! The integer n is 2n + 1. An object's INFO is its body's bytes << 8, with a format. A forwarder
! has its target in place of a class, so it is in no cache.
        slots   0, CLASS, INFO, BODY
POINTERS = 1
BYTES = 2
METHOD = 3
FORWARDER = 4
FORMAT = 7
PINNED = 8                              ! it cannot become another
TRUE = BODY                             ! from nil
FALSE = 2 * BODY

        slots   BODY, NIL, INTEGER_CLASS, ARRAY_CLASS, CONTEXT_CLASS, CLOSURE_CLASS, PROCESS_CLASS
        slots   NEXT_SLOT, MUST_BE_BOOLEAN, DEFINITIONS, RUNNABLE, ACTIVE_PROCESS
        slots   BODY, SUPERCLASS, CLASS_NAME
        slots   BODY, DEFINED_IN, DEFINED_SELECTOR, DEFINED_METHOD, DEFINED_BEFORE
        slots   BODY, BLOCK_METHOD, BLOCK_PC, BLOCK_ARGS, BLOCK_RECEIVER, BLOCK_HOME, BLOCK_END
        slots   BODY, NEXT, TOP_CONTEXT, PRIORITY, LIST, NAME, PROCESS_END
        slots   BODY, FIRST, LAST, SIGNALS
PRIORITIES = 4

! While a context has a frame, its SENDER is that frame's fp + 1. Its STACK holds the stacked
! receiver, the arguments, the temporaries and the operands.
        slots   BODY, SENDER, PC, CONTEXT_METHOD, CONTEXT_RECEIVER, CONTEXT_FLAGS, DEPTH, STACK
STACK_SLOTS = 26

! A method's body is a header, literals, bytecodes and a trailer. While it has machine code, the
! header's slot points to that, and the header is there. A bytecode is an opcode, a byte A and a
! signed half B. Fetching pre-increments, so a bytecode ip is odd and a machine pc is even.
LITERALS_SHIFT = 1
ARGS_SHIFT = 9
TEMPS_SHIFT = 13
HAS_PRIMITIVE = 1 << 19
NEVER_COMPILE = 1 << 20
BYTECODE = 4

! A frame.
        slots   -W, FRAME_METHOD, CALLER_FP, CALLER_IP, LAST_ARGUMENT
        .if STACK_INTERPRETER
        slots   -4*W, RECEIVER, CONTEXT, FLAGS
        .else
        slots   -5*W, RECEIVER, SAVED_IP, FLAGS, CONTEXT
        .endif
COMPILED_RECEIVER = -3 * W
HAS_CONTEXT = 2                         ! in FLAGS; a machine-code frame has them one bit lower,
IS_BLOCK = 4                            ! in FRAME_METHOD
FLAGS_ARGS_SHIFT = 3

! A page begins with its own entry. Its two highest words are contexts.
        slots   0, PAGE_LOW, PAGE_HIGH, HEAD_SP, HEAD_FP, PAGE_STACK
PAGE = 128 * W
HEADROOM = 44 * W                       ! for the largest frame

! Machine code. An embedded block's header ends at CODE_METHOD.
        slots   0, CODE_HOME, CODE_PC, CODE_ARGS, CODE_ENTRY
        slots   NEXT_SLOT, CODE_METHOD, CODE_HEADER, CODE_END, MAP_LENGTH, MAP
        slots   0, MAPPED_PC, MAPPED_ADDRESS, MAP_ENTRY

! A send's inline cache and a branch's counters lie just before the next bytecode's code.
        slots   0, CLASSES_SEEN, CACHED_PAIRS
PIC_SIZE = 3
INLINE_CACHE = CACHED_PAIRS + PIC_SIZE * 2 * W
        slots   0, EXECUTED, UNTAKEN, TARGET, COUNTERS

        slots   0, CACHED_CLASS, CACHED_SELECTOR, CACHED_METHOD
CACHE_ENTRY = 4 * W
CACHE_ENTRIES = 256

        .data
        .align  8
variables:
! The loader of an image sets these.
code_zone:      .nword  first_code
heap_start:     .nword  first_object
heap_end:       .nword  first_free
eden_end:       .nword  first_page
free_list:      .nword  0
free_bytes:     .nword  0
pages:          .nword  first_page
page_count:     .nword  8
special_objects: .nword the_special_objects

code_bytes:     .nword  0               ! how much of the code zone is in use
active_page:    .nword  0
pages_end:      .nword  0
last_evicted:   .nword  0
snapshot_request: .nword 0
method_cache:   .skip   CACHE_ENTRIES * CACHE_ENTRY
