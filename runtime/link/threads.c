/* Linked only into a program that is built without hooks, whose threads would otherwise go unnoticed.
 * A dynamic executable defines libc's names itself, which serves its libraries too. A static one uses --wrap.
 */
#include "runtime/link/runtime.h"
#include "runtime/sample/signals.h"
#include "runtime/state/phase.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>

#ifdef IFLAME_STATIC
#define OURS(name) __wrap_##name
#define NEXT(name) __real_##name
#define DECLARE(name) __typeof__(name) __wrap_##name, __real_##name
#else
#define OURS(name) name
#define NEXT(name) ((__typeof__(name) *)(uintptr_t)dlsym(RTLD_NEXT, #name))
/* Weak, so that a sanitizer's or the program's own definition wins. */
#define DECLARE(name) __attribute__((weak, visibility("default"))) __typeof__(name) name
#endif

DECLARE(pthread_create);
DECLARE(pthread_cancel);
DECLARE(thrd_create);

bool iflame_without_hooks = true;
const char iflame_thread_wrappers = 1; /* what the wrapper asks the linker for */

/* On a page of its own: malloc may be the program's, and would make the new thread an arena. */
struct launch {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
};

static struct launch *copy_launch(struct launch launch)
{
    struct launch *copy = iflame_process_records(false) ? iflame_map_zeros(sizeof launch) : NULL;
    if (copy)
        *copy = launch;
    return copy;
}

static void discard(struct launch *launch)
{
    SYSCALL(munmap, launch, sizeof *launch);
}

PROFILER_CODE static struct launch begin(struct launch *copy)
{
    struct launch launch = *copy;
    discard(copy);
    iflame_thread_ready(launch.posix_routine ? (uintptr_t)launch.posix_routine
                                             : (uintptr_t)launch.c11_routine);
    return launch;
}

/* Both end in a jump, and so leave no frame. */
static void *iflame_run_posix_thread(void *copy)
{
    struct launch launch = begin(copy);
    return launch.posix_routine(launch.argument);
}

static int iflame_run_c11_thread(void *copy)
{
    struct launch launch = begin(copy);
    return launch.c11_routine(launch.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
PROFILER_CODE int OURS(pthread_create)(pthread_t *thread, const pthread_attr_t *attributes,
                                       void *(*routine)(void *), void *argument)
{
    struct launch *launch = copy_launch((struct launch){.posix_routine = routine, .argument = argument});
    int error = NEXT(pthread_create)(thread, attributes, launch ? iflame_run_posix_thread : routine,
                                     launch ? launch : argument);
    if (error && launch)
        discard(launch);
    return error;
}

PROFILER_CODE int OURS(thrd_create)(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct launch *launch = copy_launch((struct launch){.c11_routine = routine, .argument = argument});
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
