/* A key destructor re-arms itself for all four rounds, so it also runs after any
   destructor that the profiler registered. It is a root of its own. */
#include <pthread.h>
#include <stdio.h>

static pthread_key_t key;
static volatile int sum;

static void note(void)
{
    sum += 1;
}

static void drop(void *arg)
{
    int *left = arg;
    note();
    if (--*left > 0)
        pthread_setspecific(key, left);
}

static void *worker(void *arg)
{
    pthread_setspecific(key, arg);
    return NULL;
}

int main(void)
{
    pthread_key_create(&key, drop);
    for (int i = 0; i < 2; i++) {
        pthread_t t;
        int left = 4;
        pthread_create(&t, NULL, worker, &left);
        pthread_join(t, NULL);
    }
    printf("sum %d\n", sum);
    return 0;
}
