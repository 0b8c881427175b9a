/* Threads are rooted at their start routine and merged. One thread is still
   blocked inside a call when the process exits. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static sem_t parked;

static long work(long x)
{
    return x & 3;
}
static void park(void)
{
    sem_post(&parked);
    for (;;)
        pause();
}
static void *sleeper(void *arg)
{
    park();
    return arg;
}

static void *worker(void *arg)
{
    for (long i = 0; i < 100; i++)
        *(long *)arg += work(i);
    return NULL;
}

int main(void)
{
    pthread_t t[4];
    long part[3] = {0};
    sem_init(&parked, 0, 0);
    pthread_create(&t[3], NULL, sleeper, NULL);
    for (int i = 0; i < 3; i++)
        pthread_create(&t[i], NULL, worker, &part[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], NULL);
    sem_wait(&parked);
    printf("sum %ld\n", part[0] + part[1] + part[2]);
    return 0;
}
