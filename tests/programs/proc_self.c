/* Compares the files of /proc/self with what a process knows of itself by other means. */
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char text[4096];

static size_t load(const char *path) {
    FILE *file = fopen(path, "r");
    assert(file);
    size_t size = fread(text, 1, sizeof text - 1, file);
    text[size] = 0;
    fclose(file);
    return size;
}

static void check_stat(char **argv) {
    /* Numbered from 1, as in proc(5). */
    unsigned long long field[64];
    int count = 0;
    signal(SIGINT, SIG_IGN);
    load("/proc/self/stat");
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
        field[++count] = strtoull(word, NULL, 10);
    assert(count == 52);
    assert(field[1] == getpid() && field[4] == getppid() && field[20] == 1);
    assert(field[26] <= (unsigned long)load && (unsigned long)load < field[27]);
    assert(field[28] == (unsigned long)(argv - 1));
    assert(field[33] == 1 << (SIGINT - 1) && field[38] == SIGCHLD);
    assert(field[47] <= (unsigned long)sbrk(0) && field[48] == (unsigned long)argv[0]);
}

static void check_maps(void) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    assert(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &low, &size);
    assert((char *)low < (char *)&size && (char *)&size < (char *)low + size);
    load("/proc/self/maps");
    assert(strstr(text, " r-xp ") && strstr(text, " [heap]\n") && strstr(text, " [stack]\n"));
}

int main(int argc, char **argv) {
    check_stat(argv);
    check_maps();
    assert(load("/proc/self/cmdline") == strlen(argv[0]) + 1 && !strcmp(text, argv[0]));
    size_t size = load("/proc/self/auxv");
    unsigned long page_size[] = {AT_PAGESZ, getpagesize()};
    assert(memmem(text, size, page_size, sizeof page_size));
    assert(open("/proc/self/stat", O_WRONLY) == -1);
    puts("agreed");
    return 0;
}
