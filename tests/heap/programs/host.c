/* Loads ./plugin.so and runs its main, after starting a thread if it has an argument. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

static void *idle(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, idle, argv))
        return 1;
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    return plugin ? ((int (*)(void))(uintptr_t)dlsym(plugin, "main"))() : 1;
}
