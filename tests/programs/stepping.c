/* Loops, recursion, inlined calls and a tail call, for stepping by lines. */
#include <string.h>

int total = 5;
double scale = 1.5;
char word[8] = "window";

static inline int square(int n)
{
    int product = n * n;
    total += product;
    return product;
}

static inline int squares(int a, int b)
{
    int first = square(a);
    return first + square(b);
}

__attribute__((noipa)) int add(int a, int b)
{
    total ^= a;
    return a + b;
}

__attribute__((noipa)) int forward(int n)
{
    total++;
    return add(n, total);
}

__attribute__((noipa)) int depth(int n)
{
    if (n == 0)
        return total;
    int below = depth(n - 1);
    total += below;
    return below * 3 + n;
}

int main(int argc, char **argv)
{
    int sum = 0;
    for (int i = 0; i < argc + 2; i++) {
        sum += squares(i, sum & 3);
        if (sum & 1)
            sum = forward(sum);
    }
    sum += add(depth(2), add(1, 2));
    scale *= sum;
    while (sum > 40) sum /= 3;
    sum += strlen(word);
    return sum & 1;
}
