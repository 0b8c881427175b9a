/* A program that starts a thread. With a macro, this is a library for it instead. */
#include "tests/runtime/programs/scenario.h"

#include <dlfcn.h>
#include <pthread.h>

typedef void *routine(void *);

/* Each of `depth` threads starts the next, and waits for it. */
UNHOOKED static void *nest(void *depth)
{
    pthread_t thread;
    if (depth)
        REQUIRE(!pthread_create(&thread, NULL, nest, (void *)((long)depth - 1)) &&
                !pthread_join(thread, NULL));
    return NULL;
}

#if defined(DEFINES)

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, routine *start, void *argument)
{
    puts("own");
    return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, start,
                                                                              argument);
}

#elif defined(WRAPS)

__typeof__(pthread_create) __real_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, routine *start, void *argument)
{
    puts("own");
    return __real_pthread_create(thread, attributes, start, argument);
}

#elif defined(CONSTRUCTS)

__attribute__((constructor)) static void construct(void)
{
    nest((void *)2);
}

#else

int main(int argc, char **argv)
{
    if (argc > 1)
        REQUIRE(!dlopen("./missing.so", RTLD_NOW));
    nest((void *)1);
    if (argc > 1)
        REQUIRE(dlerror() && dlopen(argv[1], RTLD_NOW));
    return 0;
}

#endif
