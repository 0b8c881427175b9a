/* Waits in several ways, and prints each path with the nanoseconds that the thread was off its processor. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define UNCOUNTED __attribute__((no_instrument_function))

enum { SLEEP, LOCK, CONDITION, READ, JOIN, BRIEF_SLEEP, BRIEF_POLL, KINDS };
static long waited[KINDS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile int is_held, is_done;
static int ends[2];
static ssize_t (*volatile read_function)(int, void *, size_t) = read;

UNCOUNTED static long ns_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

#define OFF_NS() (ns_of(CLOCK_MONOTONIC) - ns_of(CLOCK_THREAD_CPUTIME_ID))
#define MEASURE(kind, call) (waited[kind] -= OFF_NS(), (void)!(call), waited[kind] += OFF_NS())

UNCOUNTED static void *other(void *unused)
{
    pthread_mutex_lock(&lock);
    is_held = 1;
    usleep(150000);
    pthread_mutex_unlock(&lock);
    usleep(60000);
    pthread_mutex_lock(&lock);
    is_done = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    usleep(80000);
    (void)!write(ends[1], "", 1);
    usleep(100000);
    return unused;
}

static void serve(pthread_t thread)
{
    char byte;
    MEASURE(SLEEP, usleep(40000));
    MEASURE(LOCK, pthread_mutex_lock(&lock)); /* the line of the lock */
    while (!is_done)
        MEASURE(CONDITION, pthread_cond_wait(&changed, &lock));
    pthread_mutex_unlock(&lock);
    MEASURE(READ, read_function(ends[0], &byte, 1));
    MEASURE(JOIN, pthread_join(thread, NULL));
}

/* Both waits are shorter than a kernel tick. */
static void doze(void)
{
    MEASURE(BRIEF_SLEEP, usleep(400));
    MEASURE(BRIEF_POLL, poll(NULL, 0, 1));
}

int main(void)
{
    static const char *const paths[] = {"serve;usleep", "serve;pthread_mutex_lock", "serve;pthread_cond_wait",
                                        "serve;read",   "serve;pthread_join",       "doze;usleep",
                                        "doze;poll"};
    pthread_t thread;
    if (pipe(ends) || pthread_create(&thread, NULL, other, NULL))
        return 1;
    while (!is_held)
        continue;
    serve(thread);
    for (int i = 0; i < 150; i++)
        doze();
    for (int kind = 0; kind < KINDS; kind++)
        printf("main;%s %ld\n", paths[kind], waited[kind]);
}
