/* pthread_exit from a deep frame. The cleanup handler runs in the frame that
   pushed it, and the key destructor runs after every frame is gone. */
#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static pthread_key_t key;
static volatile int sum;

static void cleanup(void *arg)
{
    (void)arg;
    sum += 1;
}
static void drop(void *arg)
{
    (void)arg;
    sum += 10;
}
static NOINLINE void deep(void)
{
    pthread_exit(NULL);
}
static NOINLINE void middle(void)
{
    deep();
}

static void *worker(void *arg)
{
    pthread_setspecific(key, &key);
    pthread_cleanup_push(cleanup, NULL);
    middle();
    pthread_cleanup_pop(0);
    return arg;
}

int main(void)
{
    pthread_key_create(&key, drop);
    for (int i = 0; i < 2; i++) {
        pthread_t t;
        pthread_create(&t, NULL, worker, NULL);
        pthread_join(t, NULL);
    }
    printf("sum %d\n", sum);
    return 0;
}
