/* Has each new thread sampled from its start, since it may never call counted code. A dynamic executable
 * defines libc's names itself, which serves its libraries too. A static one uses --wrap. */
#include "runtime/link/runtime.h"
#include "runtime/sample/signals.h"
#include "runtime/settings.h"
#include "runtime/state/phase.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <threads.h>

#ifdef IFLAME_STATIC
#define OURS(name) __wrap_##name
#define NEXT(name) __real_##name
#define DECLARE(name) __typeof__(name) __wrap_##name __attribute__((weak)), __real_##name
#else
#define OURS(name) name
#define NEXT(name) ((__typeof__(name) *)(uintptr_t)dlsym(RTLD_NEXT, #name))
/* Weak, so that a sanitizer's or the program's own definition wins. */
#define DECLARE(name) __attribute__((weak, visibility("default"))) __typeof__(name) name
#endif

DECLARE(pthread_create);
DECLARE(pthread_cancel);
DECLARE(thrd_create);

const char iflame_thread_wrappers = 1; /* what the wrapper asks the linker for */

/* Beyond this many that have yet to start, a thread is sampled from its first counted call. */
enum { MOST_LAUNCHES = 4096 };

/* They are not from malloc, which may be the program's, and would make the new thread an arena. */
static struct launch {
    any_function *routine; /* NULL while it is free */
    void *argument;
    uintptr_t origin;
} launches[MOST_LAUNCHES];

/* Threads with the same origin are likely to do the same. The routine alone would be the same for every
 * std::thread, so it goes by the counted code that starts the thread too. */
PROFILER_CODE static uintptr_t origin_of(any_function *routine)
{
    const struct pass_slot *position = iflame_position;
    uintptr_t creator = position == SETTLED ? iflame_local.top->address
                                            : (uintptr_t)position->owner->descriptor +
                                                  ((uintptr_t)position - (uintptr_t)position->owner);
    return (uintptr_t)routine ^ creator << 1;
}

PROFILER_CODE static struct launch *take_launch(any_function *routine, void *argument)
{
    if (!routine || !iflame_process_records(false) || !iflame_settings.sample_hz)
        return NULL;
    for (struct launch *launch = launches; launch < launches + MOST_LAUNCHES; launch++) {
        any_function *none = NULL;
        if (__atomic_compare_exchange_n(&launch->routine, &none, routine, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            launch->argument = argument;
            launch->origin = origin_of(routine);
            return launch;
        }
    }
    return NULL;
}

PROFILER_CODE static void discard(struct launch *launch)
{
    __atomic_store_n(&launch->routine, NULL, __ATOMIC_RELEASE);
}

PROFILER_CODE static struct launch begin(struct launch *shared)
{
    struct launch launch = *shared;
    discard(shared);
    iflame_local.origin = launch.origin;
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

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
PROFILER_CODE int OURS(pthread_create)(pthread_t *thread, const pthread_attr_t *attributes,
                                       void *(*routine)(void *), void *argument)
{
    struct launch *launch = take_launch((any_function *)routine, argument);
    int error = NEXT(pthread_create)(thread, attributes, launch ? iflame_run_posix_thread : routine,
                                     launch ? launch : argument);
    if (error && launch)
        discard(launch);
    return error;
}

PROFILER_CODE int OURS(thrd_create)(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct launch *launch = take_launch((any_function *)routine, argument);
    int outcome =
        NEXT(thrd_create)(thread, launch ? iflame_run_c11_thread : routine, launch ? launch : argument);
    if (outcome != thrd_success && launch)
        discard(launch);
    return outcome;
}

PROFILER_CODE int OURS(pthread_cancel)(pthread_t thread)
{
    int error = NEXT(pthread_cancel)(thread);
    iflame_signals_reclaim();
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
