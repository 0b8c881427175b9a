/* Wall time minus CPU time grows only while a thread waits. Reading the CPU clock is a system call, so
 * it is done only where a wait is likely: after a long gap between two timestamps, and at the first
 * hook after each kernel tick. The first finds waits in timed calls, and the second long ones anywhere. */
#include "runtime/sample/waits.h"

#include "runtime/code/code.h"
#include "runtime/record/countdowns.h"
#include "runtime/record/gaps.h"
#include "runtime/sample/filing.h"
#include "runtime/sample/last_call.h"
#include "runtime/sample/sightings.h"
#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/events.h"
#include "runtime/trace/records.h"

#include <sys/resource.h>

enum {
    DEEPEST_SEARCH = 256,
    /* Without a switch, this much is a hypervisor's doing. Less may be the drift between the clocks. */
    SHORTEST_THEFT_NS = 500000,
    SHORTEST_PAGE_IN_NS = 10000,
    /* A watched return costs about a twentieth of this. */
    WAIT_FOR_EACH_WATCHED_RETURN_NS = 1024,
};

struct usage {
    long major_faults, voluntary_switches, forced_switches;
};

static struct usage usage_so_far(void)
{
    /* The kernel's own layout, whatever libc's time_t is. */
    struct {
        long earlier_fields[9];
        long major_faults, others[6], voluntary_switches, forced_switches;
    } usage = {0};
    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    return (struct usage){usage.major_faults, usage.voluntary_switches, usage.forced_switches};
}

/* With the call that the thread has been blocked in, if that is known. A wait for a page may have been in the
 * code before that call, where nothing looks for waits. */
static struct site_key key_of_blocking(struct thread *thread, uint64_t ns)
{
    struct site_key key = {.kind = TRACE_SITE_BLOCKED};
    long faults_before = thread->sampler.major_faults;
    if (ns >= SHORTEST_PAGE_IN_NS)
        thread->sampler.major_faults = usage_so_far().major_faults;
    if (ns && thread->sampler.major_faults == faults_before)
        key.call = iflame_filing_call(thread, iflame_local.calling);
    uintptr_t target = key.call ? iflame_last_call_target(thread, iflame_local.calling) : 0;
    if (target) {
        struct code_address place = iflame_code_at(target);
        key.code = place.code;
        key.address = place.address;
    }
    return key;
}

void iflame_waits_forgive_page_faults(struct sampler *sampler)
{
    if (iflame_ticks() - iflame_local.bookkeeping_start >= iflame_ticks_of(SHORTEST_PAGE_IN_NS))
        sampler->major_faults = usage_so_far().major_faults;
}

static void store(struct thread *thread, const struct frame *frame, struct site_key key, uint64_t ns)
{
    if (ns == 0)
        return;
    bool placed = iflame_file_by_function(thread, frame, key, 1, ns);
    *(placed ? &thread->record->waited_ticks : &thread->record->unplaced_wait_ticks) += iflame_ticks_of(ns);
}

/* Returns how much of the waits is to be stored now; see process/windows.h. */
static struct waits within_window(struct thread *thread, struct waits waits)
{
    if (thread->suspended) {
        thread->window.held_waits = waits;
        return (struct waits){0};
    }
    uint64_t all_ns = waits.blocked_ns + waits.preempted_ns;
    return iflame_waits_at_most(waits, all_ns - iflame_smaller(all_ns, thread->window.off_ns));
}

/* A thread can be preempted just before a call's clock starts, or just after it stops. */
static bool is_outside_its_clock(const struct frame *frame)
{
    if (iflame_frame_is_root(frame) || !frame->node->details || frame->node->details->shared.running_since)
        return false;
    return frame->kind == FRAME_TIMED ||
           (frame->kind == FRAME_COUNTED && iflame_timer_is_due(iflame_frame_timer(frame)));
}

void iflame_waits_store(struct thread *thread, struct frame *frame, struct waits waits)
{
    waits = within_window(thread, waits);
    store(thread, frame, key_of_blocking(thread, waits.blocked_ns), waits.blocked_ns);
    if (waits.preempted_ns && is_outside_its_clock(frame))
        frame = iflame_open_frame(frame - 1);
    store(thread, frame, (struct site_key){.kind = TRACE_SITE_PREEMPTED}, waits.preempted_ns);
}

bool iflame_waits_can_be_found(void)
{
    struct rusage usage;
    return !iflame_syscall_guard || (iflame_cpu_ns(0) && !SYSCALL(getrusage, RUSAGE_THREAD, &usage));
}

bool iflame_waits_starts_burst(struct sampler *sampler)
{
    long before = sampler->burst;
    sampler->burst = usage_so_far().voluntary_switches + 1;
    return sampler->burst != before;
}

/* Returns whether the thread has been switched out since the last call, and whether of its own will. */
static bool count_switches(struct sampler *sampler, bool *voluntarily)
{
    struct usage usage = usage_so_far();
    *voluntarily = usage.voluntary_switches != sampler->voluntary_switches;
    bool switched = *voluntarily || usage.forced_switches != sampler->forced_switches;
    sampler->voluntary_switches = usage.voluntary_switches;
    sampler->forced_switches = usage.forced_switches;
    return switched;
}

/* Returns how much that was. */
static uint64_t account_for_all(struct sampler *sampler)
{
    uint64_t cpu_ns = iflame_cpu_ns(0);
    uint64_t before = sampler->accounted_ns;
    sampler->accounted_ns = iflame_clock_ns(CLOCK_MONOTONIC) - cpu_ns;
    return (int64_t)(sampler->accounted_ns - before) > 0 ? sampler->accounted_ns - before : 0;
}

/* Reading the CPU clock is a likely moment to be preempted, and that is within bookkeeping. */
static uint64_t account_up_to_bookkeeping(struct sampler *sampler)
{
    uint64_t waited = account_for_all(sampler);
    uint64_t bookkeeping_ns = iflame_ns_of(iflame_ticks() - iflame_local.bookkeeping_start);
    return waited - (bookkeeping_ns > LONG_GAP_NS ? iflame_smaller(waited, bookkeeping_ns) : 0);
}

void iflame_waits_forgive(struct sampler *sampler)
{
    if (account_for_all(sampler) >= SHORTEST_WAIT_NS && !sampler->ring)
        count_switches(sampler, &(bool){false});
}

void iflame_waits_start(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    sampler->long_gap = sampler->ring ? INT64_MAX : (int64_t)iflame_ticks_of(LONG_GAP_NS);
    if (!sampler->ring)
        count_switches(sampler, &(bool){false});
    sampler->major_faults = usage_so_far().major_faults;
    account_for_all(sampler);
}

/* The innermost call that was surely open ever since the last timestamp. */
static struct frame *nearest_timed(struct frame *top)
{
    struct frame *frame = top;
    for (int steps = 0; steps < DEEPEST_SEARCH; steps++, frame = iflame_open_frame(frame - 1)) {
        frame = iflame_frame_on_path(frame);
        if (iflame_frame_is_root(frame))
            return iflame_settings.timing == TRACE_TIMING_OFF ? top : frame;
        if (frame->kind == FRAME_TIMED && frame->node->details->shared.running_since)
            return frame;
    }
    return top;
}

/* A CPU clock that moves in steps, as under gVisor, falls behind between them. */
static bool is_theft(uint64_t ns)
{
    uint64_t cpu_ns = ns >= SHORTEST_THEFT_NS ? iflame_cpu_ns(0) : 0;
    return cpu_ns && iflame_cpu_ns(0) != cpu_ns;
}

void iflame_waits_collect(struct thread *thread, bool ticked)
{
    struct sampler *sampler = &thread->sampler;
    int64_t gap = (int64_t)(iflame_local.bookkeeping_start - thread->record->last_ticks);
    bool is_watched = iflame_local.watched_returns && iflame_filing_call(thread, iflame_local.calling);
    if (!ticked && !is_watched && gap <= sampler->long_gap)
        return;
    uint64_t waited = account_up_to_bookkeeping(sampler);
    bool voluntarily;
    if (waited < SHORTEST_WAIT_NS || (!count_switches(sampler, &voluntarily) && !is_theft(waited))) {
        iflame_gap_note_fruitless_look(sampler);
        return;
    }
    sampler->fruitless_looks = 0;
    uint64_t gap_ns = gap > 0 ? iflame_ns_of((uint64_t)gap) : 0;
    if (waited > gap_ns + SHORTEST_WAIT_NS && !thread->suspended) {
        thread->record->unplaced_wait_ticks += iflame_ticks_of(waited - gap_ns);
        if (!sampler->looks_seldom)
            sampler->long_gap = (int64_t)iflame_ticks_of(SHORT_GAP_NS);
    }
    waited = waited < gap_ns ? waited : gap_ns;
    /* The tick fell in the top call, and most likely in the wait if that fills most of the gap. */
    struct frame *top = iflame_thread_top(thread);
    struct frame *waiter = is_watched || (ticked && waited > gap_ns / 2) ? top : nearest_timed(top);
    /* Shorter waits in earlier calls could add up to as much. */
    bool is_long = waiter == top && waited > iflame_header->wait_precision_ns;
    if (!is_watched && !(is_long && ticked))
        iflame_local.calling = NULL;
    iflame_gap_watch_returns(thread, voluntarily ? waited / WAIT_FOR_EACH_WATCHED_RETURN_NS : 0);
    iflame_waits_store(thread, waiter, (struct waits){voluntarily ? waited : 0, voluntarily ? 0 : waited});
    uint64_t start = iflame_local.bookkeeping_start - iflame_ticks_of(waited);
    iflame_timeline_waited(thread, waiter,
                           voluntarily ? TRACE_EVENT_ABOUT_BLOCKED : TRACE_EVENT_ABOUT_PREEMPTED, start,
                           iflame_local.bookkeeping_start);
    if (is_long)
        iflame_sightings_observe(thread, start);
}

void iflame_waits_collect_stolen(struct thread *thread, uint64_t waited_ticks_before)
{
    const struct trace_thread *record = thread->record;
    int64_t gap = (int64_t)(iflame_local.bookkeeping_start - record->last_ticks -
                            (record->waited_ticks - waited_ticks_before));
    uint64_t gap_ns = gap > 0 ? iflame_ns_of((uint64_t)gap) : 0;
    if (gap_ns < 3 * (uint64_t)SHORTEST_THEFT_NS) /* as between any two samples */
        return;
    uint64_t stolen = iflame_smaller(account_up_to_bookkeeping(&thread->sampler), gap_ns);
    if (stolen >= SHORTEST_THEFT_NS)
        iflame_waits_store(thread, iflame_thread_top(thread), (struct waits){.preempted_ns = stolen});
}

void iflame_waits_look_seldom(struct thread *thread)
{
    thread->sampler.looks_seldom = true;
    thread->sampler.long_gap = (int64_t)iflame_ticks_of(LONG_GAP_NS);
    if (!thread->suspended)
        thread->record->last_ticks = iflame_ticks();
}

void iflame_waits_note_cpu_time(struct thread *thread)
{
    uint64_t cpu_ns = iflame_cpu_ns(thread->tid);
    if (cpu_ns)
        thread->record->cpu_ns = cpu_ns - thread->sampler.cpu_origin_ns;
}

uint64_t iflame_waits_open_ticks(const struct thread *thread)
{
    uint64_t cpu_ns = iflame_cpu_ns(thread->tid);
    uint64_t waited = cpu_ns ? iflame_ticks_of(iflame_gap_unaccounted(&thread->sampler, cpu_ns)) : 0;
    int64_t gap = (int64_t)(iflame_local.bookkeeping_start - thread->record->last_ticks);
    if (thread == iflame_local.thread || gap <= 0)
        return 0;
    return waited < (uint64_t)gap ? waited : (uint64_t)gap;
}
