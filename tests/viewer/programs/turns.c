/* A thread that waits briefly and often: for a lock, for a semaphore, and in its sleep. Every hundredth time,
 * the lock is held for longer. */
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { ROUNDS = 2500, USUAL_MICROSECONDS = 100, LONG_MICROSECONDS = 1500 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t wanted, held;

static void *hold(void *unused)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        sem_wait(&wanted);
        pthread_mutex_lock(&lock);
        sem_post(&held);
        usleep(round % 200 == 101 ? LONG_MICROSECONDS : USUAL_MICROSECONDS);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* It makes all three kinds of wait itself. */
static void prepare(void)
{
    sem_post(&wanted);
    sem_wait(&held);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    usleep(USUAL_MICROSECONDS);
    sem_post(&wanted);
    sem_wait(&held);
}

static void request(void)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

int main(void)
{
    pthread_t holder;
    if (sem_init(&wanted, 0, 0) || sem_init(&held, 0, 0) || pthread_create(&holder, NULL, hold, NULL))
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        prepare();
        request();
    }
    return pthread_join(holder, NULL);
}
