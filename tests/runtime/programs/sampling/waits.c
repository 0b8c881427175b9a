/* Spends its time in known ways, and prints what it measured of each, in nanoseconds. */
#include "tests/runtime/programs/scenario.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static volatile uint64_t sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int requests[2], replies[2];

UNHOOKED static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

UNHOOKED static void burn(long microseconds)
{
    long end = now(CLOCK_THREAD_CPUTIME_ID) + microseconds * 1000;
    while (now(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 20000; i++)
            sink = sink * 3 + 1;
}

struct spent {
    long wall, cpu;
    long blocks, wall_with_blocks; /* how often the kernel saw it block, and the time of those calls */
};

UNHOOKED static long blocks_so_far(void)
{
    struct rusage usage;
    REQUIRE(!getrusage(RUSAGE_THREAD, &usage));
    return usage.ru_nvcsw;
}

UNHOOKED static void measure(void (*function)(void), struct spent *spent)
{
    long blocks = blocks_so_far();
    burn(200); /* after such a gap, the entry hook settles any wait that came before */
    /* The kernel often preempts a thread that reads its CPU clock, so that stays outside the wall time. */
    long cpu = now(CLOCK_THREAD_CPUTIME_ID);
    long wall = now(CLOCK_MONOTONIC);
    function();
    wall = now(CLOCK_MONOTONIC) - wall;
    spent->cpu += now(CLOCK_THREAD_CPUTIME_ID) - cpu;
    blocks = blocks_so_far() - blocks;
    spent->wall += wall;
    spent->blocks += blocks;
    spent->wall_with_blocks += blocks ? wall : 0;
}

#define PRINT_SPENT(function, spent)                                                                         \
    printf(#function " %ld %ld %ld %ld\n", (spent).wall, (spent).cpu, (spent).blocks,                        \
           (spent).wall_with_blocks)

UNHOOKED static void send_byte(const int *ends, char byte)
{
    REQUIRE(write(ends[1], &byte, 1) == 1);
}

UNHOOKED static char receive_byte(const int *ends)
{
    char byte;
    REQUIRE(read(ends[0], &byte, 1) == 1);
    return byte;
}

/* Holds the mutex for a while, answers late, or answers at once. */
UNHOOKED static void *serve(void *unused)
{
    for (char request; (request = receive_byte(requests));) {
        if (request == 'm')
            pthread_mutex_lock(&mutex);
        if (request == 'p')
            sleep_ms(4);
        send_byte(replies, 1);
        if (request == 'm') {
            sleep_ms(8);
            pthread_mutex_unlock(&mutex);
        }
    }
    return unused;
}

UNHOOKED static void start_server(void)
{
    pthread_t server;
    REQUIRE(!pipe(requests) && !pipe(replies) && !pthread_create(&server, NULL, serve, NULL));
}

APART static void computing(void)
{
    burn(16000);
}

APART static void sleeping(void)
{
    sleep_ms(12);
}

APART static void locking(void)
{
    send_byte(requests, 'm');
    receive_byte(replies);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

APART static void reading(void)
{
    send_byte(requests, 'p');
    receive_byte(replies);
}

static void shares(void)
{
    start_server();
    struct spent spent[4] = {{0}};
    for (int round = 0; round < 15; round++) {
        measure(computing, &spent[0]);
        measure(sleeping, &spent[1]);
        measure(locking, &spent[2]);
        measure(reading, &spent[3]);
    }
    PRINT_SPENT(computing, spent[0]);
    PRINT_SPENT(sleeping, spent[1]);
    PRINT_SPENT(locking, spent[2]);
    PRINT_SPENT(reading, spent[3]);
}

APART static void mostly_quick(long call)
{
    if (call == 1234567)
        sleep_ms(50);
}

APART static void calling(void)
{
    for (long call = 0; call < 2000000; call++) {
        leaf();
        mostly_quick(call);
    }
}

static void one_sleep(void)
{
    struct spent spent = {0};
    measure(calling, &spent);
    PRINT_SPENT(calling, spent);
}

/* More waits than a ring holds, with no hook between them, and then a long one. */
APART static void chatting(void)
{
    for (int i = 0; i < 20000; i++) {
        send_byte(requests, 'q');
        receive_byte(replies);
    }
    sleep_ms(200);
}

static void many_waits(void)
{
    start_server();
    struct spent spent = {0};
    /* The sampler's signal would empty the ring in time, and libc refuses to block it. */
    uint64_t all = UINT64_MAX, before;
    REQUIRE(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all));
    measure(chatting, &spent);
    REQUIRE(!syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before));
    PRINT_SPENT(chatting, spent);
}

APART static void competing(void)
{
    burn(150000);
}

UNHOOKED static void *hog(void *unused)
{
    burn(10000000);
    return unused;
}

UNHOOKED static void start_rival(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    pthread_t rival;
    REQUIRE(!sched_setaffinity(0, sizeof one, &one) && !pthread_create(&rival, NULL, hog, NULL));
}

static void shared_processor(void)
{
    start_rival();
    struct spent spent = {0};
    measure(competing, &spent);
    PRINT_SPENT(competing, spent);
}

APART static void crunch(void)
{
    for (int i = 0; i < 200; i++)
        sink = sink * 3 + 1;
}

/* Nearly all of the time is in short calls, and only their caller uses a library. */
static void preempted_in_short_calls(void)
{
    start_rival();
    for (int i = 0; i < 600000; i++) {
        crunch();
        sink += rand_r(&(unsigned){1});
    }
}

APART static void *stuck(void *unused)
{
    send_byte(replies, 1);
    pause();
    return unused;
}

APART static void *spinning(void *unused)
{
    send_byte(replies, 1);
    burn(10000000);
    return unused;
}

static void left_behind(void)
{
    pthread_t thread;
    REQUIRE(!pipe(replies) && !pthread_create(&thread, NULL, stuck, NULL));
    REQUIRE(!pthread_create(&thread, NULL, spinning, NULL));
    receive_byte(replies);
    receive_byte(replies);
    sleep_ms(300);
}

int main(int argc, char **argv)
{
    OFFER(shares);
    OFFER(one_sleep);
    OFFER(many_waits);
    OFFER(shared_processor);
    OFFER(preempted_in_short_calls);
    OFFER(left_behind);
}
