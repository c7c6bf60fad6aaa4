// Little but C++ exceptions, each through five frames with destructors.
#include <cstdio>

static int ended;
struct Guard { ~Guard() { ended++; } };

__attribute__((noipa)) static int descend(int depth, int value) {
    Guard guard;
    if (depth == 0) throw value;
    return descend(depth - 1, value) + 1;
}

int main() {
    int sum = 0;
    for (int i = 0; i < 10000; i++) {
        try {
            descend(4, i);
        } catch (int value) {
            sum += value;
        }
    }
    std::printf("%d %d\n", sum, ended);
}
