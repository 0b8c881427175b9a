/* Does what a sampler's signal could disturb. Each scenario ends in `busy`, which must then have samples. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>

static volatile unsigned long sink;

UNHOOKED static long long cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

UNHOOKED static long cpu_ms(void)
{
    return (long)(cpu_ns() / 1000000);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are statements */
#define SPIN(rounds)                                                                                         \
    for (long left = (rounds); left > 0; left--)                                                             \
    sink = sink * 3 + 1

#define BURN(milliseconds)                                                                                   \
    for (long end = cpu_ms() + (milliseconds); cpu_ms() < end;)                                              \
    SPIN(200000)
/* NOLINTEND(bugprone-macro-parentheses) */

APART static void busy(void)
{
    BURN(150);
}

APART static void warm_up(void)
{
    BURN(50);
}

UNHOOKED static void in_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, routine, argument) && !pthread_join(thread, NULL));
}

/* Spends much of its time on the way into and out of calls that a signal would make fail. */
static void interruptible(void)
{
    for (long end = cpu_ms() + 200; cpu_ms() < end;) {
        SPIN(3000);
        REQUIRE(!ppoll(NULL, 0, &(struct timespec){0, 1}, NULL) && !poll(NULL, 0, 0));
        REQUIRE(!nanosleep(&(struct timespec){0, 1}, NULL));
    }
    busy();
}

static volatile sig_atomic_t received[NSIG];

UNHOOKED static void note_signal(int number)
{
    received[number]++;
}

static void takes_every_signal(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    warm_up();
    for (int number = 1; number < NSIG; number++)
        signal(number, note_signal);
    timer_t timer;
    const struct itimerspec often = {{0, 5000000}, {0, 5000000}};
    REQUIRE(!timer_create(CLOCK_THREAD_CPUTIME_ID, &(struct sigevent){.sigev_signo = SIGRTMAX}, &timer));
    REQUIRE(!timer_settime(timer, 0, &often, NULL));
    REQUIRE(!setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL));
    busy();
    for (int number = 1; number < NSIG; number++)
        REQUIRE((received[number] > 0) == (number == SIGPROF || number == SIGRTMAX));
}

static void blocks_every_signal(void)
{
    sigset_t all, pending;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    busy();
    REQUIRE(!sigpending(&pending) && sigisemptyset(&pending));
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0, 0}) < 0 && errno == EAGAIN);
}

static void blocks_without_libc(void)
{
    unsigned long all = ULONG_MAX, before;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    BURN(argument(0));
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    busy();
}

UNHOOKED static char *guarded_memory(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(!mprotect(memory, page, PROT_NONE));
    return memory + page;
}

/* Its stack has room for hooks, but not for the kernel's signal frame as well. */
static void small_stack(void)
{
    static ucontext_t home, away;
    busy();
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = guarded_memory(2560), .ss_size = 2560};
    away.uc_link = &home;
    makecontext(&away, busy, 0);
    swapcontext(&home, &away);
}

UNHOOKED static void burn_in_handler(int number)
{
    (void)number;
    BURN(50);
}

static void own_signal_stack(void)
{
    stack_t seen;
    REQUIRE(!sigaltstack(NULL, &seen) && seen.ss_flags == SS_DISABLE);
    size_t frame = getauxval(AT_MINSIGSTKSZ) ? getauxval(AT_MINSIGSTKSZ) : 6144;
    const size_t sizes[] = {frame + 1024, 2 * frame + 4096};
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = burn_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    warm_up();
    for (int i = 0; i < 2; i++) {
        stack_t own = {.ss_sp = guarded_memory(sizes[i]), .ss_size = sizes[i]};
        REQUIRE(!sigaltstack(&own, NULL) && !sigaltstack(NULL, &seen) && seen.ss_sp == own.ss_sp);
        raise(SIGUSR1);
    }
    REQUIRE(sigaltstack(&(stack_t){.ss_size = 1}, NULL) < 0 && errno == ENOMEM);
    REQUIRE(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    busy();
}

UNHOOKED static void note_cleanup(void *done)
{
    *(int *)done = 1;
}

static pthread_barrier_t started;
static int cancel_type;

static void *await_cancellation(void *done)
{
    pthread_cleanup_push(note_cleanup, done);
    pthread_barrier_wait(&started);
    pthread_setcanceltype(cancel_type, NULL); /* NOLINT(cert-pos47-c) */
    if (cancel_type == PTHREAD_CANCEL_DEFERRED)
        pause();
    SPIN(LONG_MAX);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancels(void)
{
    pthread_barrier_init(&started, NULL, 2);
    for (int i = 0; i < 6; i++) {
        cancel_type = i % 2 ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
        pthread_t thread;
        int done = 0;
        void *result;
        REQUIRE(!pthread_create(&thread, NULL, await_cancellation, &done));
        pthread_barrier_wait(&started);
        sleep_ms(20);
        REQUIRE(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED &&
                done);
    }
    busy();
}

/* Each program leaves for the next with its timer running. The last ones are not profiled. */
static void executes(void)
{
    BURN(3);
    char count[32];
    snprintf(count, sizeof count, "%ld", argument(0) - 1);
    if (argument(0) > 0)
        execl("./app", "app", "executes", count, NULL);
    execl("/nonexistent", "app", NULL);
    busy();
    execlp("sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done", NULL);
}

UNHOOKED static void *run_busy(void *unused)
{
    busy();
    return unused;
}

UNHOOKED static void await_child(void)
{
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void forks(void)
{
    warm_up();
    if (fork() == 0)
        busy();
    else
        await_child();
}

/* The child's first hook is on another thread than the one whose ring has gone. */
static void forks_unseen(void)
{
    if (_Fork() == 0) {
        in_thread(run_busy, NULL);
        leaf();
    } else {
        await_child();
    }
}

UNHOOKED static int run_busy_c11(void *unused)
{
    return run_busy(unused) != NULL;
}

static void threads(void)
{
    in_thread(run_busy, NULL);
    thrd_t thread;
    REQUIRE(thrd_create(&thread, run_busy_c11, NULL) == thrd_success &&
            thrd_join(thread, NULL) == thrd_success);
}

static void *meet(void *stays)
{
    pthread_barrier_wait(&started);
    return stays ? run_busy(NULL) : NULL;
}

static void after_brief_threads(void)
{
    pthread_barrier_init(&started, NULL, 1);
    for (int i = 0; i < 600; i++)
        in_thread(meet, NULL);
    in_thread(meet, &started);
}

APART static void *brief_job(void *unused)
{
    SPIN(argument(0));
    return unused;
}

UNHOOKED static void *time_brief_job(void *sum)
{
    long long start = cpu_ns();
    brief_job(NULL);
    *(long long *)sum += cpu_ns() - start;
    return NULL;
}

/* Prints the CPU time of the work in a thousand threads that are each shorter than a period. */
static void brief_threads(void)
{
    long long sum = 0;
    for (int i = 0; i < 1000; i++)
        in_thread(time_brief_job, &sum);
    printf("%lld\n", sum);
}

/* Takes the processor for half of the time between two ticks, and gives it back before the second. */
UNHOOKED static void *intrude(void *unused)
{
    struct timespec tick;
    REQUIRE(!clock_getres(CLOCK_MONOTONIC_COARSE, &tick));
    for (;;) {
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        long late = (time.tv_nsec + tick.tv_nsec - tick.tv_nsec / 8) % tick.tv_nsec;
        nanosleep(&(struct timespec){0, tick.tv_nsec - late}, NULL);
        for (long long end = cpu_ns() + tick.tv_nsec / 2; cpu_ns() < end;)
            SPIN(1000);
    }
    return unused;
}

static void preempted_between_ticks(void)
{
    REQUIRE(!pthread_create(&(pthread_t){0}, NULL, intrude, NULL));
    busy();
}

static void *take_turns(void *unused)
{
    for (int i = 0; i < 50000; i++)
        pthread_barrier_wait(&started);
    return unused;
}

static void switches_often(void)
{
    pthread_barrier_init(&started, NULL, 2);
    REQUIRE(!pthread_create(&(pthread_t){0}, NULL, take_turns, NULL));
    take_turns(NULL);
    busy();
    sleep_ms(100);
}

static void crowd(void)
{
    pthread_barrier_init(&started, NULL, (unsigned)argument(0) + 1);
    for (long i = 0; i < argument(0); i++)
        REQUIRE(!pthread_create(&(pthread_t){0}, NULL, meet, NULL));
    pthread_barrier_wait(&started);
    busy();
}

/* Runs the scenario `busy` where asking for perf events is fatal. */
static void filtered(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, argument(0) ? SECCOMP_RET_ERRNO | EACCES : SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}));
    execl("./app", "app", "busy", NULL);
}

static void library(void)
{
    static char text[1 << 16];
    memset(text, 'x', sizeof text - 1);
    for (long end = cpu_ms() + argument(0); cpu_ms() < end;)
        for (int i = 0; i < 100; i++)
            sink += strlen(text + sink % 2);
    busy();
}

int main(int argc, char **argv)
{
    OFFER(busy);
    OFFER(interruptible);
    OFFER(takes_every_signal);
    OFFER(blocks_every_signal);
    OFFER(blocks_without_libc);
    OFFER(small_stack);
    OFFER(own_signal_stack);
    OFFER(cancels);
    OFFER(executes);
    OFFER(forks);
    OFFER(forks_unseen);
    OFFER(threads);
    OFFER(after_brief_threads);
    OFFER(brief_threads);
    OFFER(preempted_between_ticks);
    OFFER(switches_often);
    OFFER(crowd);
    OFFER(filtered);
    OFFER(library);
}
