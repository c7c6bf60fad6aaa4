/* Works with files in the empty folder that its argument names. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, result = (long)(call), printf("%s = %ld (%d)\n", #call, result, result < 0 ? errno : 0))

int main(int argc, char **argv) {
    long result;
    char text[64] = "", home[4096];
    struct stat facts;
    SHOW(chdir(argv[1]));
    FILE *stream = fopen("notes", "w");
    fprintf(stream, "one\ntwo\n");
    fclose(stream);
    stream = fopen("notes", "a+");
    fputs("three\n", stream);
    rewind(stream);
    while (fgets(text, sizeof text, stream)) fputs(text, stdout);
    fclose(stream);

    int file = open("notes", O_RDWR), twin = dup(file);
    SHOW(lseek(file, -6, SEEK_END));
    SHOW(read(twin, text, 3));
    SHOW(lseek(file, 0, SEEK_CUR));
    SHOW(lseek(file, -99, SEEK_CUR));
    SHOW(pwrite(file, "TWO", 3, 4));
    SHOW(pread(file, text, 63, 2));
    SHOW(writev(file, (struct iovec[]){ { "EE", 2 }, { "!\n", 2 } }, 2));
    SHOW(fstat(file, &facts) + facts.st_size + 100 * S_ISREG(facts.st_mode));
    SHOW(open("notes", O_CREAT | O_EXCL, 0600));
    SHOW(open("absent", O_RDONLY));
    SHOW(open("notes/inside", O_RDONLY));
    SHOW(open("notes/", O_RDONLY));
    SHOW(write(open("notes", O_RDONLY), "x", 1));

    SHOW(ftruncate(file, 20000));
    char *private = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    char *shared = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 8192);
    private[0] = 'O';
    fputs(private, stdout);
    strcpy(shared + 5, "stored");
    SHOW(pread(file, text, 7, 8197) + strcmp(text, "stored"));
    SHOW(pwrite(file, "written", 8, 8292) + strcmp(shared + 100, "written"));
    shared[200] = 'z';
    SHOW(munmap(shared, 8192));
    SHOW(pread(file, text, 1, 8392) + *text);
    SHOW(pread(file, text, 1, 0) + *text);

    SHOW(mkdir("folder", 0700));
    SHOW(mkdir("folder", 0700));
    SHOW(rename("notes", "folder/moved"));
    SHOW(close(creat("folder/../folder/another", 0600)));
    SHOW(stat("folder", &facts) + S_ISDIR(facts.st_mode));
    SHOW(open("folder", O_WRONLY));
    SHOW(rmdir("folder"));
    struct dirent **entries;
    for (int n = 0, count = scandir("folder", &entries, 0, alphasort); n < count; n++) puts(entries[n]->d_name);
    int folder = open("folder", O_DIRECTORY);
    SHOW(truncate("folder/moved", 5));
    SHOW(fstatat(folder, "moved", &facts, 0) + facts.st_size);
    SHOW(unlinkat(folder, "another", 0));
    SHOW(access("folder/another", F_OK));
    SHOW(getcwd(home, sizeof home) && !chdir("folder") && !access("moved", R_OK) && !chdir(home));
    SHOW(chdir("folder") + rename("../folder", "../renamed"));
    SHOW(access("moved", R_OK) + faccessat(folder, "moved", R_OK, 0));
    SHOW(rename("../renamed", "../folder") + chdir(home));

    int ends[2];
    SHOW(pipe2(ends, O_NONBLOCK));
    SHOW(read(ends[0], text, 1));
    SHOW(write(ends[1], "pipe", 4));
    SHOW(lseek(ends[0], 0, SEEK_SET));
    SHOW(close(ends[1]) + read(ends[0], text, 9));
    SHOW(read(ends[0], text, 9));
    SHOW(read(open("/dev/null", O_RDONLY), text, 9) + read(open("/dev/zero", O_RDONLY), text, 9));
}
