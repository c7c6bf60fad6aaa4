/* A recursion whose frames have an array among other locals. */
#define KEEP __attribute__((noipa))
KEEP int bottom(volatile int *cell) { return *cell; }
KEEP int recurse(int depth) {
    volatile int before[4], table[16], after[3], a = 1, b = 2, c = 3;
    table[depth] = before[1] = after[2] = depth;
    return (depth ? recurse(depth - 1) : bottom(table)) + before[1] + after[2] + a + b + c;
}
int main(void) { return recurse(9) == 0; }
