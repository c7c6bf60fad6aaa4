/* Floating point: bodies under gravity, a matrix product, and the library's functions. */
#include <math.h>
#include <stdio.h>

#define BODIES 24
#define SIDE 160

static struct body { double place[3], speed[3], mass; } bodies[BODIES];
static double left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

static void advance(double time) {
    for (struct body *a = bodies; a < bodies + BODIES; a++)
        for (struct body *b = a + 1; b < bodies + BODIES; b++) {
            double apart[3], square = 0.01;
            for (int k = 0; k < 3; k++) {
                apart[k] = a->place[k] - b->place[k];
                square += apart[k] * apart[k];
            }
            double pull = time / (square * sqrt(square));
            for (int k = 0; k < 3; k++) {
                a->speed[k] -= apart[k] * b->mass * pull;
                b->speed[k] += apart[k] * a->mass * pull;
            }
        }
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < 3; k++) bodies[i].place[k] += time * bodies[i].speed[k];
}

static double multiply(int round) {
    double trace = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) left[i][j] = right[j][i] = 1.0 / (i + 2 * j + round + 1);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            double sum = 0;
            for (int k = 0; k < SIDE; k++) sum += left[i][k] * right[k][j];
            product[i][j] = sum;
        }
    for (int i = 0; i < SIDE; i++) trace += product[i][i];
    return trace;
}

int main(void) {
    double traces = 0, waves = 0;
    for (int i = 0; i < BODIES; i++)
        bodies[i] = (struct body){{i % 3, i % 5, i % 7}, {0.1 * (i % 2), 0, 0}, 1 + i * 0.25};
    for (int step = 0; step < 4000; step++) advance(0.001);
    for (int round = 0; round < 4; round++) traces += multiply(round);
    for (int i = 1; i <= 200000; i++) waves += sin(i * 0.001) * exp(-i * 1e-5) + log(i);
    printf("%.9f %.9f %.3f\n", bodies[0].place[0], traces, waves);
    return 0;
}
