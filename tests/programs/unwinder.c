/* libgcc's unwinder, as `sparcwalk sweep --walker guest:NAME` calls one. Each function gives the
   callers by another convention. Link this with the program to sweep. */
#include <unwind.h>

struct walk { void **pcs; int count, max, less, less_later; };

static _Unwind_Reason_Code record(struct _Unwind_Context *context, void *data) {
    struct walk *walk = data;
    int is_interrupted;
    char *pc = (char *)_Unwind_GetIPInfo(context, &is_interrupted);
    if (!pc || walk->count == walk->max) return _URC_END_OF_STACK;
    int less = walk->count < 5 ? walk->less : walk->less_later;
    walk->pcs[walk->count++] = is_interrupted ? pc : pc - less;
    return _URC_NO_REASON;
}

#define UNWINDER(name, less, less_later)                        \
    int name(void **pcs, int max) {                             \
        struct walk walk = { pcs, 0, max, less, less_later };   \
        _Unwind_Backtrace(record, &walk);                       \
        return walk.count;                                      \
    }

UNWINDER(by_return, 0, 0)
UNWINDER(by_return_less_one, 1, 1)
UNWINDER(by_call, 8, 8)
UNWINDER(by_turns, 8, 0)

/* libgcc sorts its tables at the first walk, and cannot walk while it does. */
__attribute__((constructor)) static void warm_up(void) {
    void *pcs[8];
    by_return(pcs, 8);
}
