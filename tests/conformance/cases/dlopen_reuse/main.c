/* A library is loaded and unloaded, then another with the same layout takes its
   address. Names must come from the library that was mapped at call time. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int use(const char *path, int times)
{
    int sum = 0;
    void *lib = dlopen(path, RTLD_NOW);
    if (!lib) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    int (*entry)(int) = (int (*)(int))dlsym(lib, "entry");
    for (int i = 0; i < times; i++)
        sum += entry(i);
    dlclose(lib);
    return sum;
}

int main(void)
{
    int sum = use("./libred.so", 2);
    sum += use("./libtan.so", 3);
    sum += use("./libred.so", 4);
    printf("sum %d\n", sum);
    return 0;
}
