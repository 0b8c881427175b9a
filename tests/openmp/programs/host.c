/* Calls library.c, which it opens by the path in its first argument unless it is linked with it. A second
 * argument is a library that it opens before that one, and closes before the call. */
#include <dlfcn.h>
#include <stddef.h>

typedef void multiplier(void (*each)(void));
__attribute__((weak)) multiplier multiply;

static void element(void)
{
}

int main(int argc, char **argv)
{
    void *other = argc > 2 ? dlopen(argv[2], RTLD_LAZY) : NULL;
    void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    if (other)
        dlclose(other);
    (library ? (multiplier *)dlsym(library, "multiply") : multiply)(element);
    return 0;
}
