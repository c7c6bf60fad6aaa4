/* Deep recursion, in which nearly every call spills a window: Ackermann's function. */
#include <stdio.h>

__attribute__((noipa, optimize("no-optimize-sibling-calls"))) static int ackermann(int m, int n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

int main(void) {
    printf("%d\n", ackermann(3, 8));
    return 0;
}
