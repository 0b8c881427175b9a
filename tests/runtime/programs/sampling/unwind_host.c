/* Spends its time in unwind_library.c, which it is linked with. */
#include "tests/runtime/programs/scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

typedef long entry_point(long (*callback)(long), long count);
entry_point library_outer;

static volatile long sink;
static volatile bool done;

APART static long callback(long count)
{
    return count;
}

UNHOOKED static long thread_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

APART static void drive(void)
{
    while (thread_ms() < argument(0))
        sink += library_outer(callback, 1000000);
}

static void *load_and_unload(void *path)
{
    while (!done) {
        void *library = dlopen(path, RTLD_NOW);
        REQUIRE(library);
        sink += ((entry_point *)dlsym(library, "library_outer"))(callback, 10000);
        dlclose(library);
    }
    return NULL;
}

/* The larger blocks are mappings of their own. */
static void *allocate_and_free(void *unused)
{
    for (size_t size = 1; !done; size = size < 100000000 ? size * 3 : 1) {
        void *volatile block = malloc(size);
        free(block);
    }
    return unused;
}

APART static void among_others(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, i < 2 ? load_and_unload : allocate_and_free,
                                arguments[1 + i % 2]));
    drive();
    done = true;
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    OFFER(drive);
    OFFER(among_others);
    return !arguments;
}
