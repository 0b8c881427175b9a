/* Does little but allocate and free. Usage: malloc_loop ROUNDS THREADS */
#include <pthread.h>
#include <stdlib.h>

enum { HELD = 64, MOST_THREADS = 64 };

static long rounds;

static void *churn(void *unused)
{
    void *volatile held[HELD] = {0};
    for (long i = 0; i < rounds; i++) {
        free(held[i % HELD]);
        held[i % HELD] = malloc(16 + (size_t)i % 200);
    }
    for (int i = 0; i < HELD; i++)
        free(held[i]);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    rounds = strtol(argv[1], NULL, 10);
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, churn, NULL))
            return 1;
    churn(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
