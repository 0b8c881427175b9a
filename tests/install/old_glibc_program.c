/* Uses what an older glibc keeps in libpthread: a thread, a contended lock, a condition, and open. It prints
 * the version of the glibc that it runs with. With OWN_CALLOC it has an allocator that takes a lock. */
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static void *volatile kept;

#ifdef OWN_CALLOC
__attribute__((no_instrument_function)) void *calloc(size_t count, size_t size)
{
    static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&heap);
    void *volatile block = malloc(count * size);
    pthread_mutex_unlock(&heap);
    return memset(block, 0, count * size);
}
#endif

/* Until the lock's word says that it has a waiter, and then for 30 ms of the processor's time. */
static void hold(void)
{
    while (__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(100);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 33; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    pthread_cond_wait(&changed, &lock);
}

static void *waiter(void *unused)
{
    pthread_mutex_lock(&lock);
    kept = malloc(1234);
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return write(open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600), "mine", 4) != 4;
    mtx_t c11_lock;
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, waiter, NULL);
    hold();
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    puts(gnu_get_libc_version());
    return mtx_init(&c11_lock, mtx_plain) || mtx_lock(&c11_lock) || mtx_unlock(&c11_lock);
}
