/* A plain library. Like one that is built to run anywhere, it asks for the old version of conditions. */
#include <pthread.h>

#ifdef __x86_64__
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
#endif

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t started = PTHREAD_COND_INITIALIZER;
static int has_started;

void library_take(void)
{
    pthread_mutex_lock(&library_lock);
}

void library_release(void)
{
    pthread_mutex_unlock(&library_lock);
}

static void *announce(void *unused)
{
    library_take();
    has_started = 1;
    pthread_cond_signal(&started);
    library_release();
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    library_take();
    pthread_create(&thread, NULL, announce, NULL);
    while (!has_started)
        pthread_cond_wait(&started, &library_lock);
    library_release();
    pthread_join(thread, NULL);
}
