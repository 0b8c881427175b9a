/* Mutexes of the program's own, under pthread's names. libc's functions must never take one. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { TAKEN_BY_LIBC = 1, TAKEN = 7 };

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    while (__atomic_exchange_n((int *)mutex, TAKEN, __ATOMIC_ACQUIRE))
        sched_yield();
    return 0;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (__atomic_exchange_n((int *)mutex, 0, __ATOMIC_RELEASE) == TAKEN_BY_LIBC)
        abort();
    return 0;
}
