/* Frames that grow by less than a save area, so that GCC's probe falls inside it. */
#include <alloca.h>

__attribute__((noipa)) static int last(char *bytes, int count) {
    for (int i = 0; i < count; i++) bytes[i] = 1;
    return bytes[count - 1];
}

__attribute__((noipa)) static int by_array(int count) {
    char bytes[count];
    return last(bytes, count) + 1;
}

__attribute__((noipa)) static int by_constant(void) { return last(alloca(8), 8) + 1; }

int main(void) { return by_array(24) + by_array(5000) + by_constant() != 6; }
