/* Shared mappings of a file in the folder argv[1]. The loops run long enough to be compiled. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 8192 };
static sigjmp_buf back;
static void caught(int signal) { siglongjmp(back, signal); }

int main(int argc, char **argv) {
    if (chdir(argv[1])) return 1;
    int file = open("file", O_RDWR | O_CREAT, 0600), word, sum = 0;
    ftruncate(file, PAGE);
    volatile unsigned char *one = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    volatile unsigned char *two = mmap(0, PAGE, PROT_READ, MAP_SHARED, open("file", O_RDONLY), 0);
    for (int n = 0; n < 100000; n++) {
        sum += two[0];
        one[0] = n;
        sum ^= two[0];
        if (n % 9973 == 0) pread(file, &word, 1, 0), pwrite(file, &word, 1, 1), sum += two[1];
    }
    printf("sum %d\n", sum);
    printf("protect %d\n", mprotect((void *)two, PAGE, PROT_READ | PROT_WRITE) ? errno : 0);

    signal(SIGBUS, caught);
    if (!sigsetjmp(back, 1)) one[PAGE] = 1, puts("stored past the end");
    ftruncate(file, 3 * PAGE);
    one[PAGE] = 2;
    one = mremap((void *)one, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE);
    one[0] = one[2 * PAGE] = 3;
    printf("moved %d %d\n", one[PAGE], two[0]);

    int ends[2], on = 1;
    pipe(ends);
    ioctl(ends[0], FIONBIO, &on);
    printf("empty %d\n", read(ends[0], &word, 1) < 0 && errno == EAGAIN);
    write(ends[1], "abc", 3);
    printf("pipe %d\n", ioctl(ends[0], FIONREAD, &word) ? -1 : word);
    lseek(file, 5, SEEK_SET);
    printf("file %d\n", ioctl(file, FIONREAD, &word) ? -1 : word);
}
