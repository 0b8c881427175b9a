/* errno survives entry and exit hooks, including the first hook of a thread. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

static __attribute__((noinline)) int read_errno(void)
{
    return errno;
}
static __attribute__((noinline)) void set_errno(int value)
{
    errno = value;
}

static __attribute__((no_instrument_function)) void *probe(void *arg)
{
    int *bad = arg;
    for (int i = 1; i <= 20000; i++) {
        errno = i;
        *bad += read_errno() != i;
        set_errno(i + 1);
        *bad += errno != i + 1;
    }
    return NULL;
}

int main(void)
{
    pthread_t t;
    int bad = 0;
    probe(&bad);
    pthread_create(&t, NULL, probe, &bad);
    pthread_join(t, NULL);
    printf("sum %d\n", bad);
    return bad != 0;
}
