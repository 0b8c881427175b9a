#include "runtime/system/filter.h"

#include "runtime/support/bpf.h"
#include "runtime/support/text.h"
#include "runtime/system/arch.h"
#include "runtime/system/kernel.h"
#include "runtime/system/proc.h"

#include <sched.h>
#include <sys/prctl.h>

/* What pthread_create passes to clone. */
#define THREAD_FLAGS                                                                                         \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |       \
     CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

struct filter {
    struct filter *older;
    uint32_t number; /* counting from 1 */
    bool is_for_all_threads, lets_threads_start;
    volatile unsigned length; /* 0 once withdrawn */
    struct sock_filter steps[];
};

static struct filter *volatile newest;
static volatile bool lacks_copy; /* there was no memory for one */

static _Thread_local struct {
    bool is_noted;
    uint32_t last_inherited;      /* the number of the newest filter that it may have inherited */
    uint32_t first_own, last_own; /* it has set these two, and may have set those between */
} thread __attribute__((tls_model(IFLAME_TLS_MODEL)));

static uint64_t level_at_start;

static uint32_t action_of(const struct filter *filter, long number, const long arguments[SYSCALL_ARGUMENTS])
{
    struct seccomp_data call = {(int)number, FILTER_ARCHITECTURE, (uintptr_t)iflame_unfiltered_syscall, {0}};
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        call.args[i] = (unsigned long)arguments[i];
    return iflame_bpf_run(filter->steps, filter->length, &call) & SECCOMP_RET_ACTION_FULL;
}

/* The milder actions leave the decision to a tracer or a supervisor. */
static bool surely_stops(const struct filter *filter, long number, long first_argument)
{
    return (int32_t)action_of(filter, number, (const long[SYSCALL_ARGUMENTS]){first_argument}) <=
           (int32_t)SECCOMP_RET_ERRNO;
}

static bool may_bind_thread(const struct filter *filter)
{
    return (filter->number >= thread.first_own && filter->number <= thread.last_own) ||
           (filter->number <= thread.last_inherited && filter->lets_threads_start);
}

static bool allows(long number, const long arguments[SYSCALL_ARGUMENTS])
{
    iflame_filter_note_thread();
    bool binds_all = false; /* the kernel passes the older filters on as well */
    for (const struct filter *filter = newest; filter; filter = filter->older) {
        binds_all |= filter->is_for_all_threads && filter->length;
        uint32_t action =
            binds_all || may_bind_thread(filter) ? action_of(filter, number, arguments) : SECCOMP_RET_ALLOW;
        if (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG)
            return false;
    }
    return !lacks_copy;
}

void iflame_filter_note_thread(void)
{
    if (thread.is_noted)
        return;
    thread.last_inherited = newest ? newest->number : 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread.is_noted = true;
    if (thread.last_inherited && SYSCALL(prctl, PR_GET_SECCOMP) == SECCOMP_MODE_DISABLED)
        thread.last_inherited = 0;
}

static void publish(struct filter *filter)
{
    do {
        filter->older = newest;
        filter->number = filter->older ? filter->older->number + 1 : 1;
    } while (!__sync_bool_compare_and_swap(&newest, filter->older, filter));
    thread.first_own = thread.first_own ? thread.first_own : filter->number;
    thread.last_own = filter->number;
}

struct filter *iflame_filter_add(const struct sock_fprog *program, bool is_for_all_threads)
{
    size_t size = program->len * sizeof *program->filter;
    struct filter *filter = iflame_map_zeros(sizeof *filter + size);
    iflame_filter_note_thread();
    if (filter) {
        iflame_copy(filter->steps, program->filter, size);
        filter->length = program->len;
        filter->is_for_all_threads = is_for_all_threads;
        filter->lets_threads_start =
            !surely_stops(filter, SYS_clone, THREAD_FLAGS) || !surely_stops(filter, SYS_clone3, 0);
        publish(filter);
    } else {
        lacks_copy = true;
    }
    iflame_syscall_guard = allows;
    return filter;
}

void iflame_filter_withdraw(struct filter *filter)
{
    if (filter)
        filter->length = 0;
}

void iflame_filter_start(void)
{
    iflame_filter_note_thread();
    level_at_start = iflame_seccomp_level();
}

bool iflame_filter_is_unseen(void)
{
    return !newest && iflame_seccomp_level() > level_at_start;
}
