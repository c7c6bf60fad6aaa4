/* Arguments of each class, and a local of each sort of type. */
#define KEEP __attribute__((noipa))

struct one { int v; };
struct point { int x, y; };
enum colour { RED, GREEN, BLUE };
struct flags { int low : 3; unsigned high : 9; enum colour colour : 2; };

volatile int zero;

KEEP void stop(void) {}

KEEP int add(int a, struct one one, long long wide, double real, float small, int b) {
    int sum = a + b;
    stop();
    return sum + one.v + wide + real + small;
}

KEEP void typed(void) {
    struct point point = { 3, -4 };
    struct flags flags = { -3, 300, BLUE };
    short grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
    int zeros[16] = { 9 };
    char name[16] = "tab\t\"é\"";
    char bytes[4] = { 1, 0, -1 };
    enum colour colour = GREEN, unnamed = 7;
    _Bool truth = 1;
    long double quad = 1.5L, third = 1.0L / 3, vast = 1e4000L;
    _Complex double z = 1.0 - 2.0i;
    struct point half;
    int later, sometimes;
    static __thread int per_thread = 77;
    const char *text = "hello";
    half.x = 1;
    per_thread++;
    if (zero) sometimes = 1;
    stop();
    later = 2;
}

int main(void) {
    typed();
    return !add(11, (struct one){ 7 }, 0x123456789aLL, 6.25, 2.5f, 22);
}
