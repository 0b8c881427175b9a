/* Does little but lock and unlock. Usage: lock_loop PAIRS THREADS own|shared|once
 *
 * Each thread has its own mutex, or all share one. With `once`, each one's own has been contended before. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 64 };

static struct counter {
    _Alignas(128) pthread_mutex_t lock;
    long count;
} counters[MOST_THREADS];

static long pairs;

static void *count(void *argument)
{
    struct counter *counter = argument;
    for (long left = pairs; left > 0; left--) {
        pthread_mutex_lock(&counter->lock);
        counter->count++;
        pthread_mutex_unlock(&counter->lock);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long thread_count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS)
        return 2;
    pairs = strtol(argv[1], NULL, 10);
    for (long i = 0; i < thread_count && strcmp(argv[3], "once") == 0; i++) {
        pthread_mutex_lock(&counters[i].lock);
        pthread_mutex_timedlock(&counters[i].lock, &(struct timespec){0, 0});
        pthread_mutex_unlock(&counters[i].lock);
    }
    for (long i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, count, &counters[strcmp(argv[3], "shared") == 0 ? 0 : i]))
            return 1;
    count(counters);
    for (long i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
