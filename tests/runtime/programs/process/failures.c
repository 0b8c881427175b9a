/* Programs that die, and programs whose trace cannot be kept. */
#include "tests/runtime/programs/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

static volatile long *counter;

APART static void counted(void)
{
    ++*counter;
}

APART static void wander(unsigned long route, int levels);

APART static void turn(unsigned long route, int levels)
{
    wander(route, levels);
}

static void wander(unsigned long route, int levels)
{
    if (levels == 0)
        counted();
    else
        (route & 1 ? turn : wander)(route >> 1, levels - 1);
}

/* Keeps making paths, so that the kill can come in any part of the runtime. */
static void count_until_killed(void)
{
    int file = open("counter", O_RDWR | O_CREAT | O_TRUNC, 0600);
    REQUIRE(ftruncate(file, sizeof *counter) == 0);
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    counted();
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    REQUIRE(!timer_create(CLOCK_MONOTONIC, &event, &timer));
    REQUIRE(!timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = argument(0)}, NULL));
    for (unsigned long route = 0;; route++)
        wander(route, 11);
}

static pthread_barrier_t arrived;

APART static void stand_by(void)
{
    pthread_barrier_wait(&arrived);
    pause();
}

static void *bystander(void *unused)
{
    stand_by();
    return unused;
}

APART static void fail(const char *how)
{
    if (strcmp(how, "segfault") == 0)
        *counter = 1;
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    _exit(3);
}

static void die(void)
{
    pthread_t thread;
    pthread_barrier_init(&arrived, NULL, 2);
    REQUIRE(!pthread_create(&thread, NULL, bystander, NULL));
    pthread_barrier_wait(&arrived);
    call_leaf(1000);
    fail(arguments[0]);
}

/* Runs a command, if there is one, and then needs a larger trace. */
static void grow(void)
{
    leaf();
    REQUIRE(!arguments[0] || system(arguments[0]) == 0);
    branch(13);
    call_leaf(5);
    print_tallies();
}

static void grow_first(void)
{
    branch(13);
    REQUIRE(system(arguments[0]) == 0);
    print_tallies();
}

static void grow_with_limit(int resource, rlim_t limit)
{
    struct rlimit before;
    getrlimit(resource, &before);
    setrlimit(resource, &(struct rlimit){limit, before.rlim_max});
    branch(13);
    call_leaf(5);
    setrlimit(resource, &before);
    print_tallies();
}

static void without_memory(void)
{
    grow_with_limit(RLIMIT_AS, 0);
}

static void without_descriptors(void)
{
    grow_with_limit(RLIMIT_NOFILE, 3);
}

int main(int argc, char **argv)
{
    OFFER(count_until_killed);
    OFFER(die);
    OFFER(grow);
    OFFER(grow_first);
    OFFER(without_memory);
    OFFER(without_descriptors);
    return 0;
}
