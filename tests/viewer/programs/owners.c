/* A heap of 3 MiB that never grows. At each SIGUSR1 all its blocks change owners: first to another thread on
 * the same path, and next to another path. It prints a line when that is done. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCKS = 48, BLOCK_SIZE = 65536 };

static void *volatile blocks[BLOCKS];
static sem_t turns[2];
static unsigned step;

static void replace_blocks(void)
{
    for (int i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
        blocks[i] = malloc(BLOCK_SIZE);
    }
}

static void load(void)
{
    replace_blocks();
}

static void rewrite(void)
{
    replace_blocks();
}

static void *work(void *turn)
{
    do {
        sem_wait(turn);
        (step / 2 % 2 ? rewrite : load)();
    } while (write(STDOUT_FILENO, "\n", 1) == 1);
    return NULL;
}

int main(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (int i = 0; i < 2; i++)
        if (sem_init(&turns[i], 0, 0) || pthread_create(&(pthread_t){0}, NULL, work, &turns[i]))
            return 1;
    for (int number;; step++)
        if (sem_post(&turns[step % 2]) || sigwait(&signals, &number))
            return 1;
}
