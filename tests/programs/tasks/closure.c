/* Calls through a trampoline made at run time, as the closures of a foreign function interface do. */
#include <stdint.h>
#include <sys/mman.h>

__attribute__((noipa)) int target(int number) { return number - 5; }

int main(void) {
    uint32_t *code = mmap(0, 64, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t address = (uintptr_t)target;
#ifdef __arch64__
    code[0] = 0x83414000; /* rd %pc, %g1 */
    code[1] = 0xca586010; /* ldx [%g1 + 16], %g5 */
    code[2] = 0x81c14000; /* jmp %g5 */
    *(uintptr_t *)&code[4] = address;
#else
    code[0] = 0x03000000 | address >> 10;     /* sethi %hi(target), %g1 */
    code[1] = 0x05000001;                     /* sethi 1, %g2 */
    code[2] = 0x81c06000 | (address & 0x3ff); /* jmp %g1 + %lo(target) */
#endif
    code[3] = 0x01000000; /* nop */
    __builtin___clear_cache((char *)code, (char *)&code[4]);
    volatile int status = ((int (*)(int))code)(5);
    return status;
}
