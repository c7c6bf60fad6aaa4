/* Tells sparcwalk of the code that a running program makes and discards.
 *
 * Define SPARCWALK_JIT_IMPLEMENTATION in exactly one file before including this header, and do
 * not strip the two __sparcwalk symbols. Outside sparcwalk the calls only keep a list.
 * Calls from several threads need a lock around them.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef SPARCWALK_JIT_H
#define SPARCWALK_JIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum sparcwalk_action { SPARCWALK_NO_ACTION, SPARCWALK_REGISTER, SPARCWALK_UNREGISTER };

/* One code map. Zero it before its first use. */
struct sparcwalk_entry {
    struct sparcwalk_entry *next, *previous;
    const char *json; /* UTF-8; it need not end in a NUL */
    size_t length;
};

struct sparcwalk_descriptor {
    uint32_t version; /* 1 */
    uint32_t action;
    struct sparcwalk_entry *relevant, *first;
};

extern struct sparcwalk_descriptor __sparcwalk_descriptor;

/* sparcwalk reads the descriptor whenever this function is reached. */
void __sparcwalk_register_code(void);

static inline void sparcwalk_notify(enum sparcwalk_action action, struct sparcwalk_entry *entry) {
    __sparcwalk_descriptor.action = action;
    __sparcwalk_descriptor.relevant = entry;
    __sparcwalk_register_code();
}

/* Call it before the code first runs. For an entry that is registered already, the new text
 * replaces the old: that is how a blob becomes marked, or a zombie. */
static inline void sparcwalk_register(struct sparcwalk_entry *entry, const char *json, size_t length) {
    entry->json = json;
    entry->length = length;
    if (!entry->previous && __sparcwalk_descriptor.first != entry) {
        entry->next = __sparcwalk_descriptor.first;
        if (entry->next) entry->next->previous = entry;
        __sparcwalk_descriptor.first = entry;
    }
    sparcwalk_notify(SPARCWALK_REGISTER, entry);
}

/* Call it once no frame is left in the code. */
static inline void sparcwalk_unregister(struct sparcwalk_entry *entry) {
    if (entry->next) entry->next->previous = entry->previous;
    if (entry->previous) entry->previous->next = entry->next;
    if (__sparcwalk_descriptor.first == entry) __sparcwalk_descriptor.first = entry->next;
    entry->next = entry->previous = NULL;
    sparcwalk_notify(SPARCWALK_UNREGISTER, entry);
}

#ifdef SPARCWALK_JIT_IMPLEMENTATION
struct sparcwalk_descriptor __sparcwalk_descriptor = { 1, SPARCWALK_NO_ACTION, NULL, NULL };

/* The barrier keeps the call, and the stores before it. */
__attribute__((noinline, used)) void __sparcwalk_register_code(void) {
    __asm__ volatile("" : : "r"(&__sparcwalk_descriptor) : "memory");
}
#endif

#ifdef __cplusplus
}
#endif

#endif
