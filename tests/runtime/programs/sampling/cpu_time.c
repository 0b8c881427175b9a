/* Spends CPU time where a profiler can miss it. Each scenario prints how many nanoseconds that was. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>

enum { SPENT_NS = 200000000, MEGABYTE = 1 << 20, PAGE = 4096 };

static volatile unsigned long sink;

UNHOOKED static long cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static int source;
static long spent_ns;

APART static void put(long number)
{
    static char buffer[MEGABYTE];
    if (number % 20000 == 19999) {
        spent_ns -= cpu_ns();
        REQUIRE(read(source, buffer, sizeof buffer) > 0);
        spent_ns += cpu_ns();
    }
}

static void rare_system_calls(void)
{
    REQUIRE((source = open("/dev/urandom", O_RDONLY)) >= 0);
    for (long i = 0; spent_ns < SPENT_NS; i++) {
        put(i);
        leaf();
    }
    printf("%ld\n", spent_ns);
}

APART static void touch(char *byte)
{
    *byte = 1;
}

/* The second round over the same pages has no faults, and tells what the calls alone take. */
static void page_faults(void)
{
    while (spent_ns < SPENT_NS) {
        size_t size = (size_t)16 * MEGABYTE;
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(memory != MAP_FAILED);
        for (int sign = 1; sign >= -1; sign -= 2) {
            long start = cpu_ns();
            for (size_t at = 0; at < size; at += PAGE / 16) {
                touch(memory + at);
                leaf();
            }
            spent_ns += sign * (cpu_ns() - start);
        }
        munmap(memory, size);
    }
    printf("%ld\n", spent_ns);
}

UNHOOKED APART static void burn(void)
{
    for (long end = cpu_ns() + SPENT_NS; cpu_ns() < end;)
        for (int i = 0; i < 200000; i++)
            sink = sink * 3 + 1;
    printf("%d\n", SPENT_NS);
}

UNHOOKED static void *run_posix_thread(void *calls)
{
    call_leaf((long)calls);
    burn();
    return NULL;
}

UNHOOKED static int run_c11_thread(void *unused)
{
    burn();
    return unused != NULL;
}

static void posix_thread(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, run_posix_thread, (void *)argument(0)));
    REQUIRE(!pthread_join(thread, NULL));
}

static void c11_thread(void)
{
    thrd_t thread;
    REQUIRE(thrd_create(&thread, run_c11_thread, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, NULL) == thrd_success);
}

UNHOOKED static void on_timer(union sigval done)
{
    burn();
    sem_post(done.sival_ptr);
}

static void thread_of_libc(void)
{
    static sem_t done;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done};
    event.sigev_notify_function = on_timer;
    REQUIRE(!sem_init(&done, 0, 0) && !timer_create(CLOCK_MONOTONIC, &event, &timer));
    REQUIRE(!timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL) && !sem_wait(&done));
}

/* Prints nothing if the system has no io_uring. */
static void ring_waits(void)
{
    long ring = syscall(SYS_io_uring_setup, 4, &(struct io_uring_params){0});
    struct __kernel_timespec timeout = {0, 1};
    struct io_uring_getevents_arg limits = {.ts = (unsigned long)&timeout};
    for (long end = cpu_ns() + 2L * SPENT_NS; ring >= 0 && cpu_ns() < end;)
        for (int i = 0; i < 100; i++)
            REQUIRE(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
                            &limits, sizeof limits) == 0 ||
                    errno != EINTR);
    if (ring >= 0)
        printf("%d\n", 2 * SPENT_NS);
}

UNHOOKED int main(int argc, char **argv)
{
    OFFER(rare_system_calls);
    OFFER(page_faults);
    OFFER(burn);
    OFFER(posix_thread);
    OFFER(c11_thread);
    OFFER(thread_of_libc);
    OFFER(ring_waits);
}
