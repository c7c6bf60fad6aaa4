/* A library with -DLIBRARY, and otherwise a program that loads the one that its argument names. */
#ifdef LIBRARY
int twice(int (*function)(int), int argument) {
    int first = function(argument);
    return function(first) + 1;
}
#else
#include <dlfcn.h>
#include <stdio.h>

int square(int n) { return n * n; }

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_LAZY);
    if (!library) return puts(dlerror()), 1;
    int (*twice)(int (*)(int), int) = dlsym(library, "twice");
    printf("%d\n", twice(square, 3));
    return dlclose(library);
}
#endif
