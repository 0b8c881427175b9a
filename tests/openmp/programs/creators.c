/* Threads of one routine that two paths create, threads that create others, and a thread with a region. */
#include <pthread.h>
#include <stdint.h>

#define APART __attribute__((noinline))

APART static void kernel(void)
{
    __asm__ volatile("");
}

APART static void spawn(void *(*routine)(void *), intptr_t argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, (void *)argument);
    pthread_join(thread, NULL);
}

static void *work(void *calls)
{
    for (intptr_t i = 0; i < (intptr_t)calls; i++)
        kernel();
    return NULL;
}

static void *relay(void *left)
{
    if (left)
        spawn(relay, (intptr_t)left - 1);
    return NULL;
}

static void *compute(void *unused)
{
#pragma omp parallel num_threads(2)
    kernel();
    return unused;
}

APART static void load(void)
{
    spawn(work, 3);
}

/* More threads than get trees of their own. */
APART static void serve(void)
{
    for (int i = 0; i < 600; i++)
        spawn(work, 1);
}

int main(void)
{
    load();
    spawn(relay, 100);
    spawn(compute, 0);
    serve();
    load();
    return 0;
}
