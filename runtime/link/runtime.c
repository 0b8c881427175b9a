#include "runtime/link/runtime.h"

#include "runtime/annotate/labels.h"
#include "runtime/annotate/zones.h"
#include "runtime/code/generated.h"
#include "runtime/heap/declared.h"
#include "runtime/hooks/hooks.h"
#include "runtime/inline/traps.h"
#include "runtime/locks/calls.h"
#include "runtime/process/locking.h"
#include "runtime/process/process.h"
#include "runtime/process/sandbox.h"
#include "runtime/record/fibers.h"
#include "runtime/record/jumps.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/sources.h"
#include "runtime/settings/settings.h"
#include "runtime/state/phase.h"
#include "runtime/system/notes.h"
#include "runtime/system/proc.h"
#include "runtime/timeline/events.h"

#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>

/* A vfork child borrows its parent's memory, shadow stack included. A parked thread's hooks check
 * the pid, so the child's calls are passed over. */
static void before_vfork(void)
{
    if (!iflame_process_records(false) || iflame_local.vfork_parent)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_local.vfork_parent = iflame_pid();
    iflame_thread_park();
    iflame_bookkeeping_end(&work);
}

/* The name may be another thread's, which must not look before it has changed. */
static int set_thread_name(pthread_t thread, const char *name)
{
    int error = ((int (*)(pthread_t, const char *))iflame_local.next_call)(thread, name);
    iflame_process_note_renaming();
    return error;
}

static int lock_memory(int flags)
{
    return iflame_mlockall(flags, (int (*)(int))iflame_local.next_call);
}

static int set_filter(int option, long mode, const struct sock_fprog *program)
{
    return (int)iflame_sandbox_set_filter(SYS_prctl, option, mode, program);
}

/* Only a dynamic executable has these. */
extern const char iflame_interposers[] HIDDEN __attribute__((weak));
extern const char iflame_interposers_end[] HIDDEN __attribute__((weak));

static any_function *intercept(enum interception what, void *first, void *second, any_function *next)
{
    if ((uintptr_t)next >= (uintptr_t)iflame_interposers &&
        (uintptr_t)next < (uintptr_t)iflame_interposers_end)
        return next; /* it will come by again */
    switch (what) {
#if ARCH_HAS_FRAME_CHAIN
    case BEFORE_SETJMP:
        iflame_fibers_catch_up();
        iflame_jumps_before_setjmp(first);
        break;
    case BEFORE_LONGJMP:
        if (iflame_process_records(false)) {
            iflame_local.in_allocator = false; /* as when it has run out of memory */
            iflame_locks_leave_wait();
        }
        iflame_fibers_catch_up();
        iflame_jumps_before_longjmp(first);
        break;
#endif
    case BEFORE_GETCONTEXT:
        iflame_fibers_before_getcontext(first);
        break;
    case BEFORE_MAKECONTEXT:
        iflame_fibers_before_makecontext(first);
        break;
    case BEFORE_SETCONTEXT:
        iflame_fibers_before_setcontext(first);
        break;
    case BEFORE_SWAPCONTEXT:
        iflame_fibers_before_swapcontext(first, second);
        break;
    case BEFORE_VFORK:
        before_vfork();
        break;
    case BEFORE_EXEC:
        iflame_process_before_replacement(TRACE_STATE_EXECUTED);
        break;
    case BEFORE_EXIT:
        iflame_process_finish(TRACE_STATE_EXITED);
        break;
    case BEFORE_CONFINEMENT:
        iflame_sandbox_prepare();
        break;
    case INSTEAD_OF_SIGALTSTACK:
        return iflame_process_records(false) ? (any_function *)iflame_sigaltstack : next;
    case INSTEAD_OF_MLOCKALL:
        iflame_local.next_call = next;
        return (any_function *)lock_memory;
    case BEFORE_PRCTL:
        if ((int)(intptr_t)first == PR_SET_NAME)
            iflame_process_note_renaming();
        if ((int)(intptr_t)first == PR_SET_SECCOMP && (intptr_t)second == SECCOMP_MODE_FILTER)
            return (any_function *)set_filter;
        if ((int)(intptr_t)first == PR_SET_SECCOMP && (intptr_t)second == SECCOMP_MODE_STRICT)
            return (any_function *)iflame_sandbox_set_strict_mode;
        break;
    case INSTEAD_OF_SETNAME:
        if (!iflame_settings.threads[0])
            break;
        iflame_local.next_call = next;
        return (any_function *)set_thread_name;
    case BEFORE_DLCLOSE:
        iflame_sampler_drain(); /* while the samples' library is still there */
        break;
    default:
        break;
    }
    return next;
}

/* The thread's samples so far are stored first, under the names that they were taken with. */
static bool begin_code_change(struct bookkeeping *work)
{
    return iflame_settings.sample_hz && iflame_process_begin_change(work);
}

static void name_code(const void *start, size_t size, const char *name)
{
    struct bookkeeping work;
    if (!begin_code_change(&work))
        return;
    iflame_generated_name((uintptr_t)start, size, name);
    iflame_process_end_change(&work);
}

static void move_code(const void *from, const void *to)
{
    struct bookkeeping work;
    if (!begin_code_change(&work))
        return;
    iflame_generated_move((uintptr_t)from, (uintptr_t)to);
    iflame_process_end_change(&work);
}

static intptr_t position_offset(void)
{
    return (intptr_t)((uintptr_t)&iflame_position - arch_thread_pointer());
}

__attribute__((used)) const struct iflame_runtime iflame_runtime = {
    .size = sizeof(struct iflame_runtime),
    .enter = iflame_enter_hook,
    .exit = iflame_exit_hook,
    .module_started = iflame_module_started,
    .module_ended = iflame_process_module_ended,
    .intercept = intercept,
    .mark_frames = iflame_jumps_mark,
    .restore_frames = iflame_jumps_restore,
    .exception_landing = iflame_jumps_exception_landing,
    .create_fiber = iflame_fibers_create,
    .switch_fiber = iflame_fibers_switch,
    .destroy_fiber = iflame_fibers_destroy,
    .name_code = name_code,
    .move_code = move_code,
    .set_paused = iflame_process_set_paused,
    .snapshot = iflame_process_snapshot,
    .begin_zone = iflame_zones_begin,
    .end_zone = iflame_zones_end,
    .end_scope = iflame_zones_end_scope,
    .set_label = iflame_labels_set,
    .clear_label = iflame_labels_clear,
    .mark = iflame_timeline_mark,
    .allocate_block = iflame_declared_allocate,
    .free_block = iflame_declared_free,
    .move_block = iflame_declared_move,
    .reset_heap = iflame_declared_reset,
#if ARCH_HAS_PASS
    .pass_version = PASS_VERSION,
    .traps = iflame_trap_entries,
#endif
    .position_offset = position_offset,
};

/* Libraries find the runtime by a note, which no version script or RTLD_LOCAL can hide. */
#define QUOTE(value) #value
#define NUMBER(value) QUOTE(value)
__asm__(".pushsection .note.iflame.runtime, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " NUMBER(NOTE_RUNTIME) "\n"
                                                  "1: .asciz \"" NOTE_OWNER "\"\n"
                                                  "2: .balign 4\n"
                                                  ".long iflame_runtime - .\n"
                                                  ".popsection");
