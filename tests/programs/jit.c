/* A one-method JIT that tells sparcwalk of its code. With an argument, its code map is faulty. */
#define SPARCWALK_JIT_IMPLEMENTATION
#include "../../include/sparcwalk_jit.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static const uint32_t body[] = {
    0x9de3bf40, /* save %sp, -192, %sp */
    0x9fc60000, /* call %i0 */
    0x01000000, /*  nop */
    0x81c7e008, /* ret */
    0x81e80000, /*  restore */
};

__attribute__((noipa)) void callback(void) {}

int main(int argc, char **argv) {
    uint32_t *code = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, body, sizeof body);
    __builtin___clear_cache((char *)code, (char *)code + sizeof body);
    void (*compiled)(void (*)(void)) = (void (*)(void (*)(void)))code;

    static struct sparcwalk_entry entry;
    char json[512];
    for (int frame_size = 192; frame_size <= 208; frame_size += 16) {
        int length = sprintf(json,
            "{\"format\": 1, \"methods\": [{\"name\": \"Jit.call\", \"address\": \"body\"}],"
            " \"blobs\": [{\"name\": \"first\", \"kind\": \"compiled\", \"method\": \"%s\","
            " \"start\": \"%p\", \"frame_complete\": \"%p\", \"end\": \"%p\", \"frame_size\": %d}]}",
            argc > 1 ? argv[1] : "Jit.call", (void *)code, (void *)(code + 1), (void *)(code + 5), frame_size);
        sparcwalk_register(&entry, json, length);
        compiled(callback);
    }
    sparcwalk_unregister(&entry);
    compiled(callback);
    return __sparcwalk_descriptor.first != NULL;
}
