/* pthread_exit abandons a frame that was inlined into the function that pushed
   the cleanup handler. libc jumps back without calling the public longjmp. */
#include <pthread.h>
#include <stdio.h>

static volatile int sum;

static void cleanup(void *arg)
{
    (void)arg;
    sum += 1;
}
static inline __attribute__((always_inline)) void leave(void)
{
    pthread_exit(NULL);
}

static void *worker(void *arg)
{
    pthread_cleanup_push(cleanup, NULL);
    leave();
    pthread_cleanup_pop(0);
    return arg;
}

int main(void)
{
    pthread_t t;
    pthread_create(&t, NULL, worker, NULL);
    pthread_join(t, NULL);
    printf("sum %d\n", sum);
    return 0;
}
