/* Usage: worker CALLS [fork]. Calls `leaf` that often in each of two threads, and once in a child. */
#include <iflame.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void leaf(void)
{
    __asm__ volatile("");
}

static void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        descend(depth - 1);
}

static void *work(void *calls)
{
    iflame_label_set("calls", calls);
    for (long i = strtol(calls, NULL, 10); i > 0; i--)
        leaf();
    iflame_label_clear("calls");
    descend(2);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc < 2 || pthread_create(&thread, NULL, work, argv[1]) != 0)
        return 1;
    pthread_join(thread, NULL);
    work(argv[1]);
    if (argc > 2 && fork() == 0)
        leaf();
    wait(NULL);
    return 0;
}
