/* Tight integer loops with no calls, where QEMU is nearest the host: a checksum and a matrix product. */
#include <stdint.h>
#include <stdio.h>

#define SIDE 256

static uint32_t table[256], left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

int main(void) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
    }
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) {
                for (int k = 0; k < 100; k++) sum = table[(sum ^ k) & 255] ^ sum >> 8;
                left[i][j] = right[j][i] = sum;
            }
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                for (int k = 0; k < SIDE; k++) product[i][j] += left[i][k] * right[k][j];
    }
    printf("%u %u\n", sum, product[7][9]);
    return 0;
}
