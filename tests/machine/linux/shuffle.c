/* Does seeded random things to the files in the folder argv[1], and prints every answer. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOTS = 4, SPAN = 3 * 8192 };
static const char *const names[] = { "a", "b", "c", "d", "e", "d/a", "d/b", "d/e", "e/a", "d/e/a" };
static unsigned state;

static unsigned pick(unsigned count) {
    state = state * 1664525 + 1013904223;
    return (state >> 8) % count;
}

static const char *name(void) { return names[pick(sizeof names / sizeof *names)]; }

static long show(const char *what, long result) {
    printf(result < 0 ? "%s %m\n" : "%s %ld\n", what, result);
    return result;
}

static long digest(const char *bytes, long length) {
    unsigned sum = 0;
    for (long at = 0; at < length; at += 61) sum = sum * 31 + bytes[at];
    return length < 0 ? length : (sum + length) & 0xffffff;
}

int main(int argc, char **argv) {
    static char bytes[SPAN];
    int files[SLOTS] = { -1, -1, -1, -1 }, mapped[SLOTS] = { -1, -1, -1, -1 };
    char *views[SLOTS] = { 0 };
    struct stat facts, other;
    state = atoi(argv[2]);
    if (chdir(argv[1])) return 1;
    for (int round = 0; round < 400; round++) {
        const char *one = name(), *two = name();
        int slot = pick(SLOTS), file = files[slot];
        long offset = pick(SPAN), length = pick(SPAN / 2) + 1;
        switch (pick(18)) {
        case 0: case 1: case 2:
            close(file);
            files[slot] = open(one, O_RDWR | (int[]){ 0, O_CREAT, O_CREAT, O_TRUNC }[pick(4)], 0600);
            show("open", files[slot] < 0 ? -1 : 0);
            break;
        case 3: case 4:
            memset(bytes, round, length);
            show("write", pwrite(file, bytes, length, offset));
            break;
        case 5: show("read", digest(bytes, pread(file, bytes, SPAN, offset / 4))); break;
        case 6: show("truncate", ftruncate(file, offset)); break;
        /* Linux has its own order among the reasons why a rename fails. */
        case 7: show("rename", !rename(one, two)); break;
        case 8: show("unlink", unlink(one)); break;
        case 9: show("mkdir", mkdir(one, 0700)); break;
        case 10: show("rmdir", rmdir(one)); break;
        case 11: show("link", pick(3) ? !link(one, two) : !symlink("b", two)); break;
        case 12:
            if (!show("stat", lstat(one, &facts)) && !S_ISDIR(facts.st_mode))
                printf("%ld %ld %d\n", (long)facts.st_size, (long)facts.st_nlink,
                       !fstat(file, &other) && other.st_ino == facts.st_ino);
            break;
        case 13: {
            struct dirent **entries;
            int count = show("list", scandir(pick(2) ? "." : "d", &entries, 0, alphasort));
            for (int n = 0; n < count; n++) puts(entries[n]->d_name);
            break;
        }
        case 14:
            if (views[slot]) munmap(views[slot], SPAN), close(mapped[slot]);
            mapped[slot] = dup(files[pick(SLOTS)]);
            views[slot] = mapped[slot] < 0 ? 0 : mmap(0, SPAN, 3, MAP_SHARED, mapped[slot], 0);
            break;
        default:
            if (!views[slot] || fstat(mapped[slot], &facts) || !facts.st_size) break;
            length = facts.st_size < SPAN ? facts.st_size : SPAN;
            views[slot][offset % length / 61 * 61] = round;
            show("view", digest(views[slot], length));
        }
    }
}
