/* Many threads, many paths, and many loads of a library. */
#include "tests/runtime/programs/scenario.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>

enum { LIVE_THREADS = 1000 };

static pthread_barrier_t all_started;

UNHOOKED static pthread_t start(void *(*routine)(void *), const char *name)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    REQUIRE(!pthread_create(&thread, &attributes, routine, (void *)name));
    return thread;
}

static void *work(void *name)
{
    branch(2);
    if (name)
        pthread_setname_np(pthread_self(), name);
    return NULL;
}

static void *work_together(void *unused)
{
    leaf();
    pthread_barrier_wait(&all_started);
    return work(unused);
}

static void live_threads(void)
{
    static pthread_t threads[LIVE_THREADS];
    pthread_barrier_init(&all_started, NULL, LIVE_THREADS);
    for (int i = 0; i < LIVE_THREADS; i++)
        threads[i] = start(work_together, NULL);
    for (int i = 0; i < LIVE_THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void brief_threads(void)
{
    for (int i = 0; i < 100000; i++)
        pthread_join(start(work, NULL), NULL);
}

static void *leave_early(void *name)
{
    work(name);
    leaf();
    pthread_exit(NULL);
}

static void named_threads(void)
{
    pthread_join(start(work, "reader"), NULL);
    pthread_join(start(leave_early, "writer"), NULL);
}

static void many_paths(void)
{
    branch(argument(0));
    leaf();
    REQUIRE(!arguments[1] || system(arguments[1]) == 0);
}

UNHOOKED static void use_plugin(const char *path, const char *function)
{
    void *plugin = dlopen(path, RTLD_NOW);
    REQUIRE(plugin);
    ((void (*)(void))dlsym(plugin, function))();
    dlclose(plugin);
}

static void reload(void)
{
    for (long i = 0; i < argument(0); i++) {
        use_plugin("./one.so", "one");
        use_plugin("./two.so", "two");
        use_plugin("./two.so", "two");
    }
    REQUIRE(!arguments[1] || system(arguments[1]) == 0);
}

/* Leaves its peak memory, in KiB, in a file. */
int main(int argc, char **argv)
{
    OFFER(live_threads);
    OFFER(brief_threads);
    OFFER(named_threads);
    OFFER(many_paths);
    OFFER(reload);
    print_tallies();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fprintf(fopen("peak", "w"), "%ld", usage.ru_maxrss);
    return 0;
}
