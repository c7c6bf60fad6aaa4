/* Branches that are hard to predict, on bytes and words: a compressor, a sort and a search. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define TEXT (1 << 21)
#define NUMBERS 400000

static uint8_t text[TEXT + 300];
static int32_t newest[1 << 15], earlier[TEXT];
static uint32_t numbers[NUMBERS], seed = 1;

static uint32_t next(void) {
    seed ^= seed << 13;
    seed ^= seed >> 17;
    return seed ^= seed << 5;
}

/* The size of the text as literals and copies. */
static uint32_t compress(void) {
    uint32_t size = 0;
    memset(newest, -1, sizeof newest);
    for (int at = 0; at < TEXT;) {
        int hash = (text[at] << 10 ^ text[at + 1] << 5 ^ text[at + 2]) & 0x7fff, best = 0, tries = 24;
        for (int from = newest[hash]; from >= 0 && at - from < 32768 && tries--; from = earlier[from]) {
            int length = 0;
            while (length < 258 && text[from + length] == text[at + length]) length++;
            if (length > best) best = length;
        }
        earlier[at] = newest[hash];
        newest[hash] = at;
        size += best < 3 ? 1 : 3;
        at += best < 3 ? 1 : best;
    }
    return size;
}

static void sort(uint32_t *low, uint32_t *high) {
    while (low < high) {
        uint32_t pivot = low[(high - low) / 2], *up = low, *down = high;
        while (up <= down) {
            while (*up < pivot) up++;
            while (*down > pivot) down--;
            if (up <= down) {
                uint32_t kept = *up;
                *up++ = *down;
                *down-- = kept;
            }
        }
        sort(low, down);
        low = up;
    }
}

static int queens(int row, int size, int *columns) {
    int found = row == size;
    for (int column = 0; row < size && column < size; column++) {
        int other = 0;
        while (other < row && columns[other] != column && columns[other] - column != row - other &&
               column - columns[other] != row - other)
            other++;
        columns[row] = column;
        if (other == row) found += queens(row + 1, size, columns);
    }
    return found;
}

int main(void) {
    static const char *words[] = {"window ", "frame ", "spill ", "the ", "a ", "stack ", "of ", "walks\n"};
    int columns[11];
    for (int at = 0; at < TEXT;) {
        for (const char *letter = words[next() % 8]; *letter; letter++) text[at++] = *letter;
        if (next() % 3 == 0) text[at++] = 'a' + next() % 26;
    }
    for (int i = 0; i < NUMBERS; i++) numbers[i] = next();
    sort(numbers, numbers + NUMBERS - 1);
    uint32_t size = compress();
    printf("%u %u %d\n", size, numbers[NUMBERS / 2], queens(0, 11, columns));
    return 0;
}
