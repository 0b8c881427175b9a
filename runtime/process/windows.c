#include "runtime/process/windows.h"

#include "runtime/record/adoption.h"
#include "runtime/record/trees.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/sources.h"
#include "runtime/sample/waits.h"
#include "runtime/settings/settings.h"
#include "runtime/support/glob.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/events.h"
#include "runtime/trace/records.h"

#include <sys/prctl.h>

/* For a name that was changed in a way that is not intercepted. */
enum { NAME_CHECK_NS = 10000000 };
enum { SHORTEST_WINDOW_NS = 1000000, CLOCK_ERROR_DIVISOR = 500 };

static uint64_t read_switch(const uint64_t *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static void set_suspended(struct thread *thread, bool suspended)
{
    thread->window.suspended_since = iflame_local.bookkeeping_start;
    thread->window.stopped_at = iflame_local.bookkeeping_start - thread->record->stopped_ticks;
    thread->suspended = suspended;
    thread->record->flags &= ~(uint32_t)(suspended ? 0 : TRACE_THREAD_SUSPENDED | TRACE_THREAD_LEFT_OUT);
    thread->record->flags |= suspended ? TRACE_THREAD_SUSPENDED : 0;
}

/* Returns whether a thread has been given its first name of its own: it starts with its creator's. */
static bool judge_name(struct thread *thread)
{
    struct window *window = &thread->window;
    char name[TRACE_THREAD_NAME_SIZE] = "";
    SYSCALL(prctl, PR_GET_NAME, name);
    window->name_checked = iflame_local.bookkeeping_start;
    if (window->names_seen && iflame_equal(name, window->name))
        return false;
    iflame_copy(window->name, name, sizeof name);
    bool selected = iflame_matches_any(iflame_settings.threads, name);
    trace_switch_set(&thread->record->pause_switch, !selected, iflame_clock_ns(CLOCK_MONOTONIC));
    iflame_thread_refresh_name(thread);
    bool is_first_own = ++window->names_seen == 2 && thread->tid != iflame_header->pid;
    if (is_first_own && !selected && thread->record->thread_count == 1)
        thread->record->flags |= TRACE_THREAD_LEFT_OUT;
    return is_first_own;
}

/* Returns how long the switches have been off since the last look, and whether one is off now. */
static uint64_t look_at_switches(struct thread *thread, bool *is_off)
{
    struct trace_thread *record = thread->record;
    uint64_t process = read_switch(&iflame_header->pause_switch);
    uint64_t own = read_switch(&record->pause_switch);
    thread->window.process_was_off = trace_switch_is_off(process);
    *is_off = trace_switch_is_off(process) || trace_switch_is_off(own);
    uint64_t now = *is_off ? iflame_clock_ns(CLOCK_MONOTONIC) : 0;
    uint64_t off_ns = trace_thread_unseen_pause_ns(record, process, own, now);
    record->process_pause_seen_ns = trace_switch_off_ns(process, now);
    record->own_pause_seen_ns = trace_switch_off_ns(own, now);
    return off_ns;
}

void iflame_window_start(struct thread *thread)
{
    thread->window = (struct window){0};
    iflame_note_gate(iflame_gate());
    iflame_watch(&iflame_header->switch_count);
    if (iflame_settings.threads[0])
        judge_name(thread);
    else
        trace_switch_set(&thread->record->pause_switch, false, iflame_clock_ns(CLOCK_MONOTONIC));
    bool is_off;
    look_at_switches(thread, &is_off);
    set_suspended(thread, is_off);
    if (is_off)
        iflame_timeline_paused(thread, iflame_local.bookkeeping_start, iflame_local.bookkeeping_start);
}

static void leave_out(struct thread *thread, uint64_t ticks)
{
    thread->record->stopped_ticks += ticks;
    thread->record->unrecorded_ticks += ticks;
}

/* Its open calls have been running for the last `recorded` ticks. */
static void resume(struct thread *thread, uint64_t recorded, bool count_entries)
{
    set_suspended(thread, false);
    uint64_t now = iflame_local.bookkeeping_start;
    iflame_local.bookkeeping_start -= recorded;
    iflame_timeline_resumed(thread, iflame_local.bookkeeping_start);
    iflame_calls_adopt_unrecorded(thread, count_entries);
    iflame_local.bookkeeping_start = now;
    thread->record->last_ticks = now;
    struct waits waits = iflame_waits_at_most(thread->window.held_waits, iflame_ns_of(recorded));
    iflame_waits_store(thread, iflame_thread_top(thread), waits);
    iflame_timeline_waited(thread, iflame_thread_top(thread), TRACE_EVENT_ABOUT_BLOCKED,
                           now - iflame_ticks_of(waits.blocked_ns), now);
}

/* What a thread finds when it looks at the switches. */
struct look {
    uint64_t gap, off; /* the ticks since its last sign of life, and how many of them a switch was off */
    bool is_off;
    bool no_hook_ran; /* since a switch was set */
    bool named;       /* see judge_name */
};

static struct look look_and_collect(struct thread *thread)
{
    struct window *window = &thread->window;
    /* Pairs with iflame_gate_stir, which comes after the switch has been set. */
    uint64_t gate = iflame_gate();
    struct look look = {.no_hook_ran = gate != PASS_SYMBOL(thread).seen_gate ||
                                       PASS_SYMBOL(thread).watched == &iflame_header->switch_count};
    iflame_note_gate(gate);
    uint64_t switch_count = __atomic_load_n(&iflame_header->switch_count, __ATOMIC_ACQUIRE);

    uint64_t now = iflame_local.bookkeeping_start;
    look.gap = now - iflame_smaller(now, thread->record->last_ticks);
    look.named = iflame_settings.threads[0] &&
                 (look.no_hook_ran || now - window->name_checked > iflame_ticks_of(NAME_CHECK_NS)) &&
                 judge_name(thread);
    look.off = iflame_smaller(iflame_ticks_of(look_at_switches(thread, &look.is_off)), look.gap);
    window->off_ns = iflame_ns_of(look.off);
    window->held_waits = (struct waits){0};
    iflame_sampler_collect(thread);
    window->off_ns = 0;
    if (PASS_SYMBOL(thread).watched == &iflame_header->switch_count)
        iflame_note_watched_word(switch_count);
    return look;
}

static void update_suspended(struct thread *thread, struct look look)
{
    /* Calls may have come and gone since a switch was set from outside, but not while the thread waited. */
    struct waits held = thread->window.held_waits;
    uint64_t recorded = look.gap - look.off;
    if (!look.no_hook_ran)
        recorded = iflame_smaller(recorded, iflame_ticks_of(held.blocked_ns + held.preempted_ns));
    /* It may have slept through a whole window. The two clocks differ a little even if it has not. */
    if (look.is_off && recorded < look.gap / CLOCK_ERROR_DIVISOR + iflame_ticks_of(SHORTEST_WINDOW_NS))
        recorded = 0;
    leave_out(thread, look.gap - recorded);
    if (!look.is_off || recorded)
        resume(thread, recorded, look.named);
    if (look.is_off && recorded) {
        iflame_timeline_paused(thread, iflame_local.bookkeeping_start, iflame_local.bookkeeping_start);
        set_suspended(thread, true);
    }
    iflame_source_end_trial(thread);
}

void iflame_window_update(struct thread *thread)
{
    struct look look = look_and_collect(thread);
    if (!look.off && !look.is_off && !thread->suspended)
        return;
    thread->record->last_ticks = iflame_local.bookkeeping_start;
    iflame_sampler_count_cpu(thread, !thread->suspended);
    if (thread->suspended) {
        update_suspended(thread, look);
        return;
    }
    leave_out(thread, look.off);
    iflame_timeline_paused(thread, iflame_local.bookkeeping_start - look.off, iflame_local.bookkeeping_start);
    set_suspended(thread, look.is_off);
}
