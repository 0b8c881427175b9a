/* Calls library.c, which it opens by the path in its argument unless it is linked with it. */
#include <dlfcn.h>
#include <stddef.h>

typedef void multiplier(void (*each)(void));
__attribute__((weak)) multiplier multiply;

static void element(void)
{
}

int main(int argc, char **argv)
{
    void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    (library ? (multiplier *)dlsym(library, "multiply") : multiply)(element);
    return 0;
}
