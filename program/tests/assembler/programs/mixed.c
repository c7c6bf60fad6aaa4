/* Freestanding C that makes a compiler use much of its assembler's syntax. */
struct pair { long first; short second; char name[6]; };
struct __attribute__((packed)) odd { char tag; int value; long long wide; void *link; };

static int counter;
static char buffer[5000] __attribute__((aligned(32)));
int zeroed[3];
const double ratios[] = { 1.5, -0.1, 1e300 };
struct pair pairs[] = { { -1, 2, "a\"\\\n" }, { 0x12345678, -3, "é!;#" } };
struct odd odd = { 1, -2, 0x123456789abcdef0, &pairs[1] };
const char *const words[] = { "one /* two */", "it's" };

__attribute__((weak)) int hook(int x) { return x * 1000003; }
int alias(int) __attribute__((alias("hook")));

struct pair swap(struct pair p) { p.first = p.second; return p; }

int choose(int n, unsigned m) {
    switch (n) {
    case 0: return hook(m);
    case 1: return m / 7;
    case 2: return buffer[m] + counter++;
    case 3: return swap(pairs[m]).name[1];
    case 4: return n > (int)m ? n : (int)m % n;
    case 5: buffer[4097] = 1; return words[m][0];
    default: __builtin_trap();
    }
}

double mix(float a, double b, int n) {
    volatile char big[9000];
    big[n] = n;
    while (n-- > 0 && a < b) a = a * 1.25f + ratios[n];
    return a != b ? -b / n : (int)a + big[1];
}

unsigned long long wide(unsigned long long a, long long b) {
    return (a + b) ^ 0xfedcba9876543210 ^ (b < 0 ? a >> 3 : a * 5);
}
