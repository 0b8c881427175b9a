/* Makes the calling thread ready to record, as state/upcalls.h promises. */
#include "runtime/state/upcalls.h"

#include "runtime/inline/settling.h"
#include "runtime/process/process.h"
#include "runtime/process/threads.h"
#include "runtime/process/windows.h"
#include "runtime/record/adoption.h"
#include "runtime/record/fibers.h"
#include "runtime/sample/sampler.h"
#include "runtime/state/phase.h"
#include "runtime/trace/records.h"

/* With signals blocked. */
static struct thread *unpark(uintptr_t first_function)
{
    if (!iflame_gate_is_open()) {
        iflame_thread_park();
        if (!iflame_process_restart())
            return NULL;
    }
    struct thread *thread = iflame_local.thread;
    if (thread && !iflame_tree_is_current(thread->tree))
        iflame_thread_park();
    if (!iflame_thread_is_parked()) /* only the sampler had news, or a signal handler got here first */
        return thread;
    uintptr_t origin = iflame_local.origin ? iflame_local.origin : first_function;
    bool joins = !thread || !iflame_tree_is_current(thread->tree);
    if (joins && !(thread = iflame_threads_join(thread, origin))) {
        SHARED_ADD(&iflame_header->lost_calls, first_function != 0);
        return NULL;
    }
    if (iflame_local.expects_end)
        iflame_process_resume();
    iflame_local.expects_end = false;
    iflame_local.top = thread->stack->top;
    if (joins)
        iflame_window_start(thread);
    if (thread->stack->tree != thread->tree)
        iflame_calls_adopt(thread);
    if (joins)
        iflame_sampler_start(thread);
    return thread;
}

struct thread *iflame_thread_ready(uintptr_t first_function)
{
    if (LIKELY(iflame_thread_has_no_news())) {
        iflame_settle(iflame_local.thread);
        return iflame_local.thread;
    }
    if (!iflame_process_records(first_function != 0) || iflame_local.muted)
        return NULL;
    if (iflame_in_vfork_child()) {
        if (iflame_gate_is_open())
            SHARED_ADD(&iflame_header->lost_calls, first_function != 0);
        return NULL;
    }
    /* The sampler's news belongs to the stack that the thread is really on. */
    struct thread *thread = iflame_thread_recording();
    if (thread && thread->fiber && !iflame_thread_is_parked() && iflame_position == SETTLED)
        iflame_fiber_note_call(thread, (uintptr_t)__builtin_frame_address(0));
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    const struct pass_slot *position = iflame_position_take();
    thread = unpark(first_function);
    if (thread)
        iflame_settle_from(thread, position);
    iflame_bookkeeping_end(&work);
    return thread;
}

struct thread *iflame_thread_if_started(void)
{
    return iflame_process_records(false) && iflame_local.thread ? iflame_thread_ready(0) : NULL;
}
