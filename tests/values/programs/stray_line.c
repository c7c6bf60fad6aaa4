/* GCC leaves a branch of the inlined loop outside that call's range, with the loop's line. */
struct survey { int first, second; const int *found; };

static inline const int *first_unlike(const int *at, int count, int mark) {
    for (const int *end = at + count; at < end; at++)
        if (*at != mark)
            return at;
    return 0;
}

__attribute__((noipa)) int report(const struct survey *survey) { return survey->first - 11; }

__attribute__((noipa)) int take(int first, int second, const int *cells, int count) {
    struct survey survey;
    survey.first = first;
    survey.second = second;
    __asm__ volatile("" ::: "memory");
    survey.found = first_unlike(cells, count, 0x5a5a5a5a);
    return report(&survey);
}

int main(void) {
    static const int cells[] = {0x5a5a5a5a, 0x5a5a5a5a, 7};
    return take(11, 22, cells, 3);
}
