#include "runtime/process/bookkeeping.h"

#include "runtime/inline/settling.h"
#include "runtime/process/inherited.h"
#include "runtime/process/recovery.h"
#include "runtime/process/windows.h"
#include "runtime/record/adoption.h"
#include "runtime/record/fibers.h"
#include "runtime/sample/last_call.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/sources.h"
#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/proc.h"

enum { STACK_NEED = 1024 };

static uint64_t unmeasured_cost;

void iflame_bookkeeping_set_cost(uint64_t ticks)
{
    unmeasured_cost = ticks;
}

static void stop_clock(void)
{
    iflame_local.bookkeeping_depth = 1;
    iflame_local.bookkeeping_start = iflame_ticks();
}

static void collect(void)
{
    struct thread *thread = iflame_thread_recording();
    if (!thread)
        return;
    const struct pass_slot *position = iflame_position_in_call(thread, iflame_position);
    if (position != SETTLED && (position == iflame_position || !iflame_local.calling))
        iflame_local.calling = position;
    if (!iflame_thread_is_parked())
        iflame_settle(thread);
    iflame_calls_adopt_inherited(thread);
    iflame_window_update(thread);
    iflame_local.calling = NULL;
    iflame_recover(thread);
}

static void begin_in_handler(void)
{
    stop_clock();
    iflame_local.interrupted = iflame_position;
    iflame_local.interrupted_top = iflame_pinned_top();
    iflame_local.only_looks = true;
    collect();
    iflame_local.only_looks = false;
}

static void restart_clock(uint64_t unmeasured_ticks)
{
    struct thread *thread = iflame_thread_recording();
    if (thread) {
        iflame_sampler_skip(thread);
        thread->record->last_ticks = iflame_ticks();
        uint64_t ticks = thread->record->last_ticks - iflame_local.bookkeeping_start;
        thread->record->stopped_ticks += ticks + (thread->suspended ? 0 : unmeasured_ticks);
        thread->record->unrecorded_ticks += thread->suspended ? ticks : 0;
    }
    iflame_local.bookkeeping_depth = 0;
}

static void end_in_handler(void)
{
    struct thread *thread = iflame_thread_recording();
    if (thread && !iflame_thread_is_parked())
        iflame_unsettle_interrupted(thread, iflame_local.interrupted, iflame_local.interrupted_top);
    restart_clock(0);
}

/* The last resort for a child that was made past libc, where the kernel has left its gate open. */
static void look_for_fork(void)
{
    if (iflame_gate_is_open() && !iflame_local.vfork_parent && iflame_pid() != iflame_fork_page.pid) {
        iflame_fork_page_clear();
        iflame_inherited_detach();
        if (iflame_local.thread)
            iflame_sampler_forget(iflame_local.thread);
    }
}

void iflame_bookkeeping_begin_uncollected(struct bookkeeping *work)
{
    /* A stack that is about to overflow does so here, where the program can still catch it. */
    (void)*((volatile const char *)__builtin_frame_address(0) - STACK_NEED);
    if (iflame_local.bookkeeping_depth > 0) {
        iflame_local.bookkeeping_depth++;
        return;
    }
    iflame_block_signals(&work->mask);
    if (UNLIKELY(iflame_fork_page_is_inherited))
        look_for_fork();
    stop_clock();
}

void iflame_bookkeeping_collect(struct thread *thread)
{
    iflame_window_update(thread);
}

void iflame_bookkeeping_begin(struct bookkeeping *work)
{
    iflame_bookkeeping_begin_uncollected(work);
    if (iflame_local.bookkeeping_depth == 1)
        collect();
}

void iflame_bookkeeping_end(const struct bookkeeping *work)
{
    if (iflame_local.bookkeeping_depth > 1) {
        iflame_local.bookkeeping_depth--;
        return;
    }
    restart_clock(unmeasured_cost);
    iflame_local.leaving_bookkeeping = true;
    iflame_restore_signals(&work->mask);
    iflame_local.leaving_bookkeeping = false;
    struct thread *thread = iflame_thread_recording();
    if (thread)
        iflame_sampler_after_bookkeeping(thread);
}

void iflame_bookkeeping_for_signal(const struct interruption *signal)
{
    if (iflame_local.bookkeeping_depth) /* a seccomp filter has kept bookkeeping from blocking signals */
        return;
    if (!iflame_gate_is_open()) {
        iflame_thread_ready(0);
        return;
    }
    struct thread *thread = iflame_thread_recording();
    if (!thread)
        return;
    if (signal->is_last && thread->sampler.signal_event)
        iflame_source_renew(thread);
    /* Only a hook can tell whose time this is. */
    if (!iflame_settings.without_hooks && iflame_fiber_may_have_returned(thread))
        return;
    begin_in_handler();
    iflame_last_call_review(thread, iflame_local.interrupted);
    iflame_sampler_take_signal(thread, signal);
    iflame_source_end_trial(thread);
    end_in_handler();
}
