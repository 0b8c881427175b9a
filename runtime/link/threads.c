#include "runtime/link/threads.h"

#include "runtime/link/next.h"
#include "runtime/openmp/frames.h"
#include "runtime/sample/signals.h"
#include "runtime/settings/settings.h"
#include "runtime/state/phase.h"

DEFINE_NEXT(pthread_create, __typeof__(pthread_create), __real_pthread_create)
DEFINE_NEXT(pthread_cancel, __typeof__(pthread_cancel), __real_pthread_cancel)
DEFINE_NEXT(thrd_create, __typeof__(thrd_create), __real_thrd_create)

void iflame_thread_calls_start(void)
{
    next_pthread_create();
    next_pthread_cancel();
    next_thrd_create();
}

#define REDIRECTION(name)                                                                                    \
    (struct redirection)                                                                                     \
    {                                                                                                        \
#name, (uintptr_t)next_##name(), (uintptr_t)iflame_libc_##name                                       \
    }

void iflame_thread_calls_list(struct redirection table[THREAD_CALL_COUNT])
{
    table[0] = REDIRECTION(pthread_create);
    table[1] = REDIRECTION(pthread_cancel);
    table[2] = REDIRECTION(thrd_create);
}

/* Beyond this many that have yet to start, a thread is sampled from its first counted call. */
enum { MOST_LAUNCHES = 4096 };

/* They are not from malloc, which may be the program's, and would make the new thread an arena. */
static struct launch {
    any_function *routine; /* NULL while it is free */
    void *argument;
    const struct construct *creator;
} launches[MOST_LAUNCHES];

PROFILER_CODE static struct launch *take_launch(any_function *routine, void *argument)
{
    if (!routine || !iflame_process_records(false))
        return NULL;
    const struct construct *creator = iflame_local.thread
                                          ? iflame_construct_here(TRACE_CONSTRUCT_THREAD, (uintptr_t)routine)
                                          : iflame_local.creator;
    for (struct launch *launch = launches; launch < launches + MOST_LAUNCHES; launch++) {
        any_function *none = NULL;
        if (__atomic_compare_exchange_n(&launch->routine, &none, routine, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            launch->argument = argument;
            launch->creator = creator;
            return launch;
        }
    }
    return NULL;
}

PROFILER_CODE static void discard(struct launch *launch)
{
    launch->argument = NULL; /* or a leak checker would find it here */
    __atomic_store_n(&launch->routine, NULL, __ATOMIC_RELEASE);
}

PROFILER_CODE static struct launch begin(struct launch *shared)
{
    struct launch launch = *shared;
    discard(shared);
    iflame_local.creator = launch.creator;
    /* Threads with the same origin are likely to do the same. */
    iflame_local.origin = (uintptr_t)launch.routine ^ (uintptr_t)launch.creator << 1;
    if (iflame_settings.sample_hz)
        iflame_thread_ready(0);
    return launch;
}

/* Both end in a jump, and so leave no frame. */
static void *iflame_run_posix_thread(void *copy)
{
    struct launch launch = begin(copy);
    return ((void *(*)(void *))launch.routine)(launch.argument);
}

static int iflame_run_c11_thread(void *copy)
{
    struct launch launch = begin(copy);
    return ((thrd_start_t)launch.routine)(launch.argument);
}

PROFILER_CODE int iflame_libc_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                             void *(*routine)(void *), void *argument)
{
    struct launch *launch = take_launch((any_function *)routine, argument);
    int error = next_pthread_create()(thread, attributes, launch ? iflame_run_posix_thread : routine,
                                      launch ? launch : argument);
    if (error && launch)
        discard(launch);
    return error;
}

PROFILER_CODE int iflame_libc_thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct launch *launch = take_launch((any_function *)routine, argument);
    /* The launch stays taken if this fails: ports of <threads.h> have other numbers for success. */
    return next_thrd_create()(thread, launch ? iflame_run_c11_thread : routine, launch ? launch : argument);
}

PROFILER_CODE int iflame_libc_pthread_cancel(pthread_t thread)
{
    int error = next_pthread_cancel()(thread);
    iflame_signals_reclaim();
    return error;
}
