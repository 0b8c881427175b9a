/* Runs the same small functions on each thread: threads THREADS ROUNDS. Prints a checksum. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* A step makes four calls, so a round makes a million on each thread. */
enum { MOST_THREADS = 64, STEPS_A_ROUND = 250000 };

struct worker {
    pthread_t thread;
    long steps;
    unsigned state;
};

static unsigned rotate(unsigned value, int bits)
{
    return value << bits | value >> (32 - bits);
}

static unsigned scramble(unsigned value)
{
    return rotate(value * 2654435761U, 15);
}

static unsigned step(unsigned state, unsigned input)
{
    return rotate(state ^ scramble(state + input), 13) * 5 + 1;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    unsigned state = worker->state;
    for (long i = worker->steps; i > 0; i--)
        state = step(state, (unsigned)i);
    worker->state = state;
    return NULL;
}

int main(int argc, char **argv)
{
    int count = argc == 3 ? atoi(argv[1]) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fprintf(stderr, "usage: threads THREADS ROUNDS\n");
        return 2;
    }
    static struct worker workers[MOST_THREADS];
    for (int i = 0; i < count; i++) {
        workers[i] = (struct worker){.steps = atol(argv[2]) * STEPS_A_ROUND, .state = (unsigned)i};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return 1;
    }
    unsigned sum = 0;
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        sum += workers[i].state;
    }
    printf("%u\n", sum);
    return 0;
}
