/* Spends its time in code that has no hooks. */
#include "tests/runtime/programs/busy.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>

static volatile double number = 0.7;
static volatile size_t size = 1 << 16;

static void in_system(void)
{
    static char bytes[1 << 17];
    KEEP_BUSY
    for (int i = 0; i < 500; i++)
        memmove(bytes + 1, bytes, size);
    KEEP_BUSY
    for (int i = 0; i < 500; i++)
        memset(bytes, i, size);
    KEEP_BUSY
    for (int i = 0; i < 20000; i++)
        number = sin(number) + 1;
    KEEP_BUSY
    for (int i = 0; i < 20000; i++) {
        void *volatile memory = malloc(24);
        free(memory);
    }
    KEEP_BUSY
    for (int i = 0; i < 20000; i++)
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
}

static void in_child(void)
{
    in_system();
    if (fork() == 0)
        in_system();
    wait(NULL);
}

typedef void spinner(long turns);

UNHOOKED static spinner *spinner_of(void *library)
{
    REQUIRE(library);
    return (spinner *)(uintptr_t)dlsym(library, "spin");
}

/* Prints where it was. */
UNHOOKED static void use(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    spinner *spin = spinner_of(library);
    KEEP_BUSY
    spin(300000);
    printf("%lx\n", (unsigned long)spin);
    dlclose(library);
}

APART static void use_first(void)
{
    use("./plugin.so");
}

APART static void use_second(void)
{
    use("./plugin.so");
}

/* The argument takes the plugin's place, as if it had been built again. */
static void reload(void)
{
    use_first();
    REQUIRE(rename("plugin.so", "kept/plugin.so") == 0 && rename(arguments[0], "plugin.so") == 0);
    use_second();
}

static void *open_and_close(void *path)
{
    for (int round = 0; round < 2; round++) {
        KEEP_BUSY
        {
            void *library = dlopen(path, RTLD_NOW);
            spinner_of(library)(100000);
            dlclose(library);
        }
    }
    return NULL;
}

static void churn(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, open_and_close, arguments[i % 2]) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    OFFER(in_system);
    OFFER(in_child);
    OFFER(reload);
    OFFER(churn);
}
