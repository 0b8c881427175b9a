/* Has a little of everything that a trace can hold. With an argument, it dies in mid-call. */
#include <iflame.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static void leaf(int i)
{
    sink += (unsigned long)i;
}

static void spin(long ms)
{
    struct timespec used = {0}; /* A virtual machine's stall passes for CPU time, but yields no samples. */
    for (int round = 0; round < 200 || (used.tv_sec == 0 && used.tv_nsec < ms * 1000000); round++) {
        for (int i = 0; i < 20000; i++)
            sink += sink / 3;
        for (int i = 0; i < 20000; i++)
            sink ^= sink / 5;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
}

static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    leaf(depth);
}

static void serve(const char *request, int calls)
{
    iflame_label_set("request", request);
    IFLAME_ZONE("serving");
    for (int i = 0; i < calls; i++)
        leaf(i);
    iflame_mark(request);
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    serve("get", 3000);
    serve("put", 20);
    usleep(2000);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, argv);
    void *volatile block = malloc(100);
    descend(3);
    spin(25);
    pthread_join(thread, NULL);
    free(block);
    return argc > 1 && raise(SIGKILL);
}
