/* A server with a few slow requests among many fast ones. It measures those itself, and prints a line for
 * each: its ordinal, its CPU time, and its time in `store` and in `render`, in nanoseconds. */
#include <iflame.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

static volatile uint64_t sink;
static long requests;
static const char *label;
static void (*between_callees)(void);

UNCOUNTED static long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

APART static void store(int sleep_ms)
{
    if (sleep_ms)
        usleep((useconds_t)sleep_ms * 1000);
}

APART static void render(int cpu_ms)
{
    for (long long end = cpu_ms ? now(CLOCK_THREAD_CPUTIME_ID) + cpu_ms * 1000000LL : 0;
         end && now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100000; i++)
            sink += (uint64_t)i;
}

APART static void request(int sleep_ms, int cpu_ms)
{
    requests++;
    if (!sleep_ms && !cpu_ms) {
        store(0);
        render(0);
        return;
    }
    long ordinal = requests;
    long long cpu = now(CLOCK_THREAD_CPUTIME_ID), start = now(CLOCK_MONOTONIC);
    store(sleep_ms);
    long long stored = now(CLOCK_MONOTONIC);
    if (between_callees)
        between_callees();
    long long resumed = now(CLOCK_MONOTONIC);
    render(cpu_ms);
    long long end = now(CLOCK_MONOTONIC);
    printf("%ld %lld %lld %lld\n", ordinal, now(CLOCK_THREAD_CPUTIME_ID) - cpu, stored - start,
           end - resumed);
}

static void planted(void)
{
    for (int i = 1; i <= 300000; i++)
        request(i == 20000 || i == 60000 ? 200 : 0, i == 40000 || i == 60000 ? 200 : 0);
}

/* More than a path's list has room for outlast the one call of the other kind. */
static void crowded(int many_sleep)
{
    for (int i = 1; i <= 41; i++)
        request((i != 20) == many_sleep ? (many_sleep ? 25 : 3) : 0,
                (i != 20) != many_sleep ? (many_sleep ? 5 : 12) : 0);
}

/* A call with far more samples, waits and long callees than a journal has pieces. */
APART static void batch(void)
{
    long long stored = 0, rendered = 0, cpu = now(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < 200; i++) {
        long long start = now(CLOCK_MONOTONIC);
        store(1);
        long long middle = now(CLOCK_MONOTONIC);
        render(1);
        stored += middle - start;
        rendered += now(CLOCK_MONOTONIC) - middle;
    }
    printf("1 %lld %lld %lld\n", now(CLOCK_THREAD_CPUTIME_ID) - cpu, stored, rendered);
}

/* Its time is in its own code and in a library call, which only samples tell apart. Each runs for half of it.
 */
APART static void wipe(void)
{
    static char bytes[1 << 20];
    static volatile size_t size = sizeof bytes;
    long long cpu = now(CLOCK_THREAD_CPUTIME_ID);
    while (now(CLOCK_THREAD_CPUTIME_ID) < cpu + 150000000)
        for (int i = 0; i < 16; i++)
            sink += ((volatile unsigned char *)memset(bytes, i, size))[size / 2];
    long long half = now(CLOCK_THREAD_CPUTIME_ID) - cpu;
    while (now(CLOCK_THREAD_CPUTIME_ID) < cpu + 2 * half)
        for (int i = 0; i < 1000000; i++)
            sink += (uint64_t)i;
}

UNCOUNTED static void relabel(void)
{
    iflame_label_set("kind", label);
}

static ucontext_t server, client;

UNCOUNTED static void give_way(void)
{
    swapcontext(&client, &server);
}

static void run_client(void)
{
    request(60, 60);
}

/* Another fiber sleeps while the request is away. */
static void fibers(void)
{
    static char stack[1 << 16];
    getcontext(&client);
    client.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    client.uc_link = &server;
    makecontext(&client, run_client, 0);
    between_callees = give_way;
    swapcontext(&server, &client);
    store(100);
    swapcontext(&server, &client);
}

UNCOUNTED static void hang(void)
{
    fclose(fopen("ready", "w"));
    store(100000);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static int jobs;

APART static void next_job(void)
{
    pthread_mutex_lock(&lock);
    while (!jobs)
        pthread_cond_wait(&posted, &lock);
    jobs--;
    pthread_mutex_unlock(&lock);
}

static void *worker(void *unused)
{
    for (;;) {
        next_job();
        render(1);
    }
    return unused;
}

APART static void doze(void)
{
    usleep(50000);
}

static void *janitor(void *unused)
{
    for (;;)
        doze();
    return unused;
}

APART static void await_clients(void)
{
    poll(NULL, 0, 60);
}

APART static void run_once(int round)
{
    await_clients();
    request(round == 3 ? 30 : 0, round == 5 ? 10 : 0);
    pthread_mutex_lock(&lock);
    jobs += round % 2;
    pthread_cond_signal(&posted);
    pthread_mutex_unlock(&lock);
}

/* An event loop, a worker and a timer thread, which all wait for longer than the slow requests take. */
static void idle(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_create(&thread, NULL, janitor, NULL);
    for (int round = 0; round < 8; round++)
        run_once(round);
}

APART static void take_turn(void)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static void *latecomer(void *unused)
{
    for (;;) {
        take_turn();
        usleep(3000);
    }
    return unused;
}

/* A thread that does little but wait for a lock, and equally long each time. */
static void starved(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, latecomer, NULL);
    for (int round = 0; round < 5; round++) {
        pthread_mutex_lock(&lock);
        render(60);
        pthread_mutex_unlock(&lock);
        usleep(1000);
    }
}

int main(int count, char **words)
{
    const char *scenario = count > 1 ? words[1] : "";
    label = scenario;
    if (!strcmp(scenario, "planted"))
        planted();
    else if (!strcmp(scenario, "sleepers") || !strcmp(scenario, "runners"))
        crowded(*scenario == 's');
    else if (!strcmp(scenario, "batch"))
        batch();
    else if (!strcmp(scenario, "wipe"))
        wipe();
    else if (!strcmp(scenario, "fibers"))
        fibers();
    else if (!strcmp(scenario, "idle"))
        idle();
    else if (!strcmp(scenario, "starved"))
        starved();
    else if ((between_callees = !strcmp(scenario, "labels") ? relabel : hang))
        request(60, 60);
    return 0;
}
