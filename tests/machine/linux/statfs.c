/* Prints what `statfs` and its kin say that holds for any file system. argv[1] is a folder. */
#include <asm/statfs.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A pipe's file system has no blocks. Bit 0 of the flags is ST_RDONLY, and bit 5 ST_VALID. */
#define SHOW(type, ...) do {                                                                  \
        struct { struct type it; char after; } out;                                           \
        memset(&out, 0x55, sizeof out);                                                       \
        if (syscall(__VA_ARGS__, &out.it)) { printf(" error %d\n", errno); break; }           \
        printf(" pipe %d, names %ld, flags %#lx, blocks %d %d, counts %d, after %#x\n",       \
               out.it.f_type == PIPEFS_MAGIC, (long)out.it.f_namelen,                         \
               (long)out.it.f_flags & 0x21, out.it.f_blocks != 0,                             \
               out.it.f_bsize >= 512 && out.it.f_bsize == out.it.f_frsize,                    \
               out.it.f_bavail <= out.it.f_bfree && out.it.f_bfree <= out.it.f_blocks         \
                   && out.it.f_ffree <= out.it.f_files, out.after);                           \
    } while (0)

static void show(const char *path, int file) {
    SHOW(statfs, SYS_statfs, path);
    SHOW(statfs, SYS_fstatfs, file);
    SHOW(statfs64, SYS_statfs64, path, sizeof(struct statfs64));
    SHOW(statfs64, SYS_fstatfs64, file, sizeof(struct statfs64));
}

int main(int argc, char **argv) {
    int ends[2];
    if (chdir(argv[1]) || pipe(ends)) return 1;
    show(".", open(".", O_RDONLY));
    show("file", open("file", O_RDWR | O_CREAT, 0600));
    show("missing", ends[0]);
    show("file/below", 99);
    return 0;
}
