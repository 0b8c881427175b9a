/* Does known things at known times, and prints the truth as it measured it. Times are CLOCK_MONOTONIC. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

enum { PHASES = 3, WORKERS = 3, GAP_MS = 120, MILLISECOND = 1000000 };

UNHOOKED static long long now_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The next three return how long they ran or slept. */
UNHOOKED __attribute__((always_inline)) static inline long long spin(long ms)
{
    long long start = now_ns(CLOCK_THREAD_CPUTIME_ID), ran;
    /* A thread that often reads its CPU clock is switched out between ticks, which then miss it. */
    while ((ran = now_ns(CLOCK_THREAD_CPUTIME_ID) - start) < ms * MILLISECOND)
        for (long long end = now_ns(CLOCK_MONOTONIC) + ms * MILLISECOND - ran; now_ns(CLOCK_MONOTONIC) < end;)
            for (volatile int i = 0; i < 100000; i++)
                continue;
    return ran;
}

APART static long long parse(long ms)
{
    return spin(ms);
}

APART static long long render(long ms)
{
    return spin(ms) + 1;
}

APART static long long nap(long ms)
{
    long long start = now_ns(CLOCK_MONOTONIC);
    sleep_ms(ms);
    return now_ns(CLOCK_MONOTONIC) - start;
}

static const struct {
    long long (*function)(long ms);
    const char *name;
    long ms;
} plans[PHASES][WORKERS] = {
    {{parse, "parse", 300}, {nap, "nap", 150}, {nap, "nap", 100}},
    {{render, "render", 350}, {parse, "parse", 300}, {nap, "nap", 200}},
    {{nap, "nap", 120}, {render, "render", 250}, {render, "render", 250}},
};

static long long spent[PHASES][WORKERS];
static pthread_barrier_t barrier;
static volatile int is_hibernating;

static void *work(void *number)
{
    for (int phase = 0; phase < PHASES; phase++) {
        pthread_barrier_wait(&barrier);
        spent[phase][(long)number] = plans[phase][(long)number].function(plans[phase][(long)number].ms);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void *hibernate(void *unused)
{
    pthread_setname_np(pthread_self(), "sleeper");
    is_hibernating = 1;
    for (;;)
        pause();
    return unused;
}

/* Prints a line for each phase and worker: the phase's start and end, a function, and its time. */
static void phases(void)
{
    pthread_t workers[WORKERS], sleeper;
    long long edges[PHASES + 1];
    pthread_barrier_init(&barrier, NULL, WORKERS + 1);
    pthread_create(&sleeper, NULL, hibernate, NULL);
    while (!is_hibernating)
        sleep_ms(1);
    for (long i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, (void *)i);
    for (int phase = 0; phase <= PHASES; phase++) {
        sleep_ms(GAP_MS / 2);
        edges[phase] = now_ns(CLOCK_MONOTONIC);
        sleep_ms(GAP_MS / 2);
        for (int i = 0; phase < PHASES && i < 2; i++)
            pthread_barrier_wait(&barrier);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    for (int phase = 0; phase < PHASES; phase++)
        for (int i = 0; i < WORKERS; i++)
            printf("%lld %lld %s %lld\n", edges[phase], edges[phase + 1], plans[phase][i].name,
                   spent[phase][i]);
}

/* Prints the middle of a long sleep, and then renders under a label. With an argument, it is then killed. */
static void story(void)
{
    parse(30);
    printf("%lld\n", now_ns(CLOCK_MONOTONIC) + 200LL * MILLISECOND);
    fflush(stdout);
    nap(400);
    iflame_label_set("page", "home");
    render(30);
    if (arguments[0])
        raise(SIGKILL);
}

/* Prints the moment between its own work and that of its child. */
static void late_child(void)
{
    parse(30);
    nap(50);
    printf("%lld\n", now_ns(CLOCK_MONOTONIC));
    fflush(stdout);
    nap(50);
    if (fork() == 0)
        exit(render(30) < 0);
    wait(NULL);
}

/* Most of its time is the profiler's. */
static void chatter(void)
{
    call_leaf(40000000);
}

static void *churn(void *unused)
{
    for (long round = argument(0); round > 0; round--) {
        call_leaf(50);
        usleep(1000);
    }
    return unused;
}

/* Fills the history and the timelines of many threads, if it is given enough rounds. */
static void crowd(void)
{
    pthread_t threads[96];
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static void *rival(void *unused)
{
    for (;;)
        render(1000);
    return unused;
}

/* Spends its time in the library, on one processor with a rival. */
static void jostled(void)
{
    static char text[1 << 16];
    char *volatile start = memset(text, 'a', sizeof text - 1);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_create(&(pthread_t){0}, NULL, rival, NULL);
    for (long long end = now_ns(CLOCK_MONOTONIC) + 400LL * MILLISECOND; now_ns(CLOCK_MONOTONIC) < end;)
        leaf_calls += (long)strspn(start, "abc");
}

static void *errand(void *unused)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
    usleep(100);
    return unused;
}

/* Has many brief threads, one after another. */
static void errands(void)
{
    pthread_t thread;
    for (int i = 0; i < 1000; i++)
        REQUIRE(pthread_create(&thread, NULL, errand, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    OFFER(phases);
    OFFER(story);
    OFFER(late_child);
    OFFER(chatter);
    OFFER(crowd);
    OFFER(jostled);
    OFFER(errands);
    return 0;
}
