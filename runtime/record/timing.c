/* The adaptive clock.
 *
 * A path has a credit, in ticks. Each call adds its duration and pays SHORT_CALL_NS, and every call
 * is timed while the credit lasts. So a path is timed in full until it has proved both frequent and
 * short, and again as soon as it turns slow. Without credit, calls are timed at random intervals,
 * and each stands for the calls skipped before it. */
#include "runtime/record/timing.h"

#include "runtime/record/countdowns.h"
#include "runtime/record/gaps.h"
#include "runtime/record/histogram.h"
#include "runtime/settings/settings.h"
#include "runtime/timeline/breakdowns.h"
#include "runtime/timeline/events.h"
#include "runtime/timeline/slowest.h"

enum {
    SHORT_CALL_NS = 2000,
    FIRST_CREDIT_CALLS = 128,
    /* Each path pays for its first credit, so those of a large tree get less. */
    MANY_PATHS = 1024,
    LATE_CREDIT_CALLS = 32,
    MOST_CREDIT_CALLS = 65536,
    /* The mean interval between samples grows with the number of calls, between these. */
    SHORTEST_INTERVAL = 32,
    LONGEST_INTERVAL = 128,
    INTERVAL_DIVISOR = 16,
    /* Where the sampler divides the time, timed calls only feed the histogram. */
    LONGEST_SAMPLED_INTERVAL = 4096,
    SAMPLED_INTERVAL_DIVISOR = 4,
    HURRIED_CALLS = 4,
    /* See is_thrifty. */
    PACE_OF_SHORT_CALLS = 24,
    PACE_OF_LONG_CALLS = 4,
    PACE_OF_FRAMES = 2,
    PACE_ALLOWANCE = 4096 * PACE_OF_SHORT_CALLS,
    THRIFT = 16,
    /* A sample this many times SHORT_CALL_NS may be a stall that the skipped calls did not share. */
    OUTLIER_FACTOR = 8,
};

static int64_t short_call;
static uint64_t long_call;

void iflame_timing_start(uint64_t ticks_per_second)
{
    short_call = (int64_t)(ticks_per_second * SHORT_CALL_NS / NS_PER_SECOND) + 1;
    long_call = ticks_per_second * LONG_CALL_NS / NS_PER_SECOND + 1;
}

void iflame_timing_init_node(struct node *node, uint32_t earlier_paths)
{
    node->next_timed = iflame_timing_is_on() ? 0 : UINT64_MAX;
    node->details->credit =
        (earlier_paths < MANY_PATHS ? FIRST_CREDIT_CALLS : LATE_CREDIT_CALLS) * short_call;
}

void iflame_timing_insist(struct node *node)
{
    node->next_timed = 0;
    node->details->credit = MOST_CREDIT_CALLS * short_call;
}

uint64_t iflame_hook_ticks_by_vdso(void)
{
    uint64_t before = *PASS_SYMBOL(thread).watched;
    iflame_local.reading_clock = true;
    uint64_t ticks = iflame_ticks();
    iflame_local.reading_clock = false;
    if (*PASS_SYMBOL(thread).watched != before)
        iflame_local.thread->sampler.own_until = *PASS_SYMBOL(thread).watched;
    return ticks;
}

__attribute__((noinline)) static struct instant thread_time_after_gap(struct thread *thread, uint64_t ticks)
{
    struct trace_thread *record = thread->record;
    if (!thread->suspended)
        ticks = iflame_gap_look(thread, ticks);
    if (thread->suspended)
        return (struct instant){record->last_ticks, thread->window.stopped_at};
    record->last_ticks = ticks;
    return (struct instant){ticks, ticks - record->stopped_ticks};
}

static inline struct instant thread_time(struct thread *thread, uint64_t ticks)
{
    struct trace_thread *record = thread->record;
    if (UNLIKELY((int64_t)(ticks - record->last_ticks) > thread->sampler.long_gap || thread->suspended))
        return thread_time_after_gap(thread, ticks);
    record->last_ticks = ticks;
    return (struct instant){ticks, ticks - record->stopped_ticks};
}

/* Counters on different cores can disagree a little. */
static uint64_t time_between(uint64_t start, uint64_t end)
{
    return start && end > start ? end - start : 0;
}

static void prepare_frame(struct frame *frame, uint64_t elapsed, uint64_t skipped)
{
    frame->elapsed = elapsed;
    frame->skipped = skipped < UINT16_MAX ? (uint16_t)skipped : UINT16_MAX;
    iflame_frame_set_kind(frame, FRAME_TIMED);
}

static void start_timed(const struct thread *thread, struct frame *frame, struct instant now,
                        uint64_t resumed)
{
    struct details *details = frame->node->details;
    details->shared.waited_before = thread->record->waited_ticks;
    details->moments.stretch_start = now.ticks | resumed;
    SIGNAL_FENCE();
    details->shared.running_since = now.own;
}

void iflame_timing_begin(struct frame *frame)
{
    struct details *details = frame->node->details;
    /* The exit will need these. */
    __builtin_prefetch(&details->shared.histogram, 1);
    __builtin_prefetch(&details->shared.histogram.scale, 1);
    uint64_t call = iflame_node_entries(frame->node) - details->shared.folded;
    prepare_frame(frame, 0, time_between(details->last_timed_call, call - 1));
    frame->ordinal = (uint32_t)call;
    details->last_timed_call = call;
    details->shared.timed_calls++;
    struct thread *thread = iflame_local.thread;
    struct instant now = thread_time(thread, iflame_hook_ticks());
    frame->started = now.ticks;
    start_timed(thread, frame, now, 0);
}

void iflame_timing_adopt(struct thread *thread, struct frame *frame, uint64_t elapsed)
{
    if (elapsed == 0) {
        frame->started = 0;
        frame->ordinal = 0;
    }
    prepare_frame(frame, elapsed, 0);
    iflame_frame_clock_start(thread, frame);
}

/* When the frame's clock started, by the trace's clock; 0 if it is not running. */
static uint64_t stretch_start(const struct frame *frame)
{
    const struct details *details = frame->node->details;
    return details->shared.running_since ? details->moments.stretch_start & ~TRACE_RESUMED : 0;
}

/* Returns how long the thread waited in this stretch. */
static inline uint64_t stop_timed(const struct thread *thread, struct frame *frame, uint64_t now)
{
    struct trace_node_details *shared = &frame->node->details->shared;
    uint64_t stretch = time_between(shared->running_since, now);
    shared->running_since = 0;
    shared->timed_ticks += stretch;
    frame->elapsed += stretch;
    uint64_t waited = thread->record->waited_ticks - shared->waited_before;
    waited = waited < stretch ? waited : stretch;
    shared->timed_wait_ticks += waited;
    return waited;
}

static uint32_t next_random(struct thread *thread)
{
    thread->random = thread->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(thread->random >> 32);
}

static void estimate_skipped(struct details *details, uint64_t duration, uint64_t skipped, uint64_t now)
{
    uint64_t ticks = duration * skipped;
    if (duration > (uint64_t)short_call * OUTLIER_FACTOR) {
        uint64_t available = time_between(details->last_timed_end + duration, now);
        ticks = ticks < available ? ticks : available;
    }
    details->shared.estimated_ticks += ticks;
    details->shared.estimated_calls += skipped;
}

static uint64_t mean_interval(const struct thread *thread, uint64_t entries)
{
    bool is_sampled = thread->sampler.ring || thread->sampler.takes_signals;
    uint64_t mean = is_sampled ? entries / SAMPLED_INTERVAL_DIVISOR : entries / INTERVAL_DIVISOR;
    uint64_t longest = is_sampled ? LONGEST_SAMPLED_INTERVAL : LONGEST_INTERVAL;
    return mean < SHORTEST_INTERVAL ? SHORTEST_INTERVAL : mean > longest ? longest : mean;
}

/* A call that a block counts costs next to nothing unless it is timed. Then it costs more than the clock
 * readings, because the processor's branch prediction is upset for a while. So a thread has one such call for
 * each so many times SHORT_CALL_NS, after a first allowance, and is thrifty while it is ahead of that pace.
 * The callers that needed frames for it count too, as a deep call has many. */
static bool is_thrifty(const struct thread *thread, uint64_t now)
{
    return thread->paid_until > now + (uint64_t)short_call * PACE_ALLOWANCE;
}

static void keep_pace(struct thread *thread, uint64_t duration, uint64_t now)
{
    uint64_t unit = (uint64_t)short_call;
    uint64_t from = thread->paid_until > now ? thread->paid_until : now;
    uint64_t pace = duration < unit ? PACE_OF_SHORT_CALLS : PACE_OF_LONG_CALLS;
    pace += (uint64_t)thread->unpaid_frames * PACE_OF_FRAMES;
    thread->unpaid_frames = 0;
    thread->paid_until = iflame_smaller(from + unit * pace, now + 2 * unit * PACE_ALLOWANCE);
}

void iflame_timing_hurry(struct frame *top)
{
    for (int i = 0; i < HURRIED_CALLS && top->kind == FRAME_COUNTED && !iflame_frame_is_root(top); i++) {
        struct timer *timer = iflame_frame_timer(top);
        if (timer && is_thrifty(iflame_local.thread,
                                iflame_local.bookkeeping_start - iflame_local.thread->record->stopped_ticks))
            return;
        if (timer)
            iflame_timer_tell_node(timer);
        uint64_t soon = iflame_node_entries(top->node) + SHORTEST_INTERVAL;
        if (iflame_timing_is_on() && top->node->next_timed > soon)
            top->node->next_timed = soon;
        iflame_timer_reschedule(iflame_local.thread, timer);
        top = iflame_open_frame(top - 1);
    }
}

/* With `thrift`, calls must be that many times longer to be all timed, and samples are that much rarer.
 * Credit is then kept low, or one stall would have thousands of calls timed on every path above it. */
static void schedule(struct thread *thread, struct node *node, uint64_t duration, uint64_t calls,
                     uint32_t thrift)
{
    /* One interrupt in a timed call says little about thousands that were skipped. */
    calls = calls < SHORTEST_INTERVAL ? calls : SHORTEST_INTERVAL;
    int64_t credit = node->details->credit + ((int64_t)duration - short_call * thrift) * (int64_t)calls;
    int64_t most = (thrift > 1 ? FIRST_CREDIT_CALLS * thrift : MOST_CREDIT_CALLS) * short_call;
    node->details->credit = credit < 0 ? 0 : credit > most ? most : credit;
    if (credit > 0) {
        node->next_timed = 0;
        return;
    }
    uint64_t mean = iflame_smaller(mean_interval(thread, iflame_node_entries(node)) * thrift, UINT16_MAX / 2);
    /* Random, so as not to fall in step with the program; bounded, so that a change is seen. */
    node->next_timed = iflame_node_entries(node) + mean / 2 + (mean * next_random(thread) >> 32);
}

void iflame_timing_end(struct thread *thread, struct frame *frame, uint64_t ticks)
{
    struct instant now = thread_time(thread, ticks);
    uint64_t start = stretch_start(frame);
    uint64_t waited = stop_timed(thread, frame, now.own);
    if (LIKELY(start)) {
        iflame_timeline_call(thread, frame->node, start, now.ticks);
        /* The estimated cost of bookkeeping can exceed the call around it, and readers take 0 for no call. */
        frame->elapsed += !frame->elapsed && !thread->suspended;
    }
    iflame_slowest_note(thread, frame);
    if (UNLIKELY(frame->elapsed >= long_call))
        iflame_breakdowns_offer(thread, frame, now.ticks);
    struct details *details = frame->node->details;
    uint64_t calls = (uint64_t)frame->skipped + 1;
    uint32_t noise = next_random(thread);
    iflame_histogram_add(&details->shared.histogram, frame->elapsed, calls, noise);
    if (iflame_settings.timing == TRACE_TIMING_ALL)
        return;
    if (frame->skipped)
        estimate_skipped(details, frame->elapsed - waited, frame->skipped, now.own);
    details->last_timed_end = now.own;
    bool is_inline = iflame_frame_is_inline(frame);
    if (is_inline)
        keep_pace(thread, frame->elapsed, now.own);
    schedule(thread, frame->node, frame->elapsed, calls,
             is_inline && is_thrifty(thread, now.own) ? THRIFT : 1);
}

/* Reads the clock when it is first needed, and only once. */
static struct instant lazy_time(struct thread *thread, struct instant *now)
{
    if (!now->ticks)
        *now = thread->held;
    if (!now->ticks)
        *now = thread_time(thread, iflame_local.bookkeeping_depth ? iflame_local.bookkeeping_start
                                                                  : iflame_hook_ticks());
    return *now;
}

void iflame_clocks_hold(struct thread *thread, bool hold)
{
    thread->held.ticks = 0;
    if (!hold)
        return;
    struct instant now = lazy_time(thread, &(struct instant){0, 0});
    thread->held.own = now.own;
    SIGNAL_FENCE();
    thread->held.ticks = now.ticks;
}

static void suspend(struct thread *thread, struct frame *frame, struct instant now)
{
    uint64_t start = stretch_start(frame);
    stop_timed(thread, frame, now.own);
    /* A stretch that lies within bookkeeping has no length. */
    if (start && (!thread->suspended || start < thread->window.suspended_since))
        iflame_timeline_suspended(thread, frame->node, start, now.ticks);
}

static void resume(const struct thread *thread, struct frame *frame, struct instant now)
{
    struct trace_node_moments *moments = &frame->node->details->moments;
    if (!frame->started)
        frame->started = now.ticks;
    /* Until a call has ended here, this is where a reader finds the start of the open one. */
    if (!moments->longest_start)
        moments->longest_start = frame->started;
    start_timed(thread, frame, now, TRACE_RESUMED);
}

static void set_clock(struct thread *thread, struct frame *frame, bool running, struct instant *now)
{
    enum frame_kind kind = frame->kind;
    if (kind == FRAME_TIMED && running) {
        resume(thread, frame, lazy_time(thread, now));
    } else if (kind == FRAME_TIMED) {
        suspend(thread, frame, lazy_time(thread, now));
    } else if (kind == FRAME_FIRST_TRUNCATED) {
        struct details *caller = iflame_open_frame(frame - 1)->node->details;
        caller->shared.truncated_ticks += time_between(frame->since, lazy_time(thread, now).own);
        frame->since = running ? now->own : 0;
    }
}

static struct frame *set_clocks(struct thread *thread, struct frame *frame, const struct node *until,
                                bool running)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    struct instant now = {0, 0};
    if (!until)
        thread->tree->sightings.void_until = lazy_time(thread, &now).ticks;
    for (;; frame = iflame_open_frame(frame - 1)) {
        frame = iflame_frame_on_path(frame);
        if (frame == root || frame->node == until)
            return frame;
        set_clock(thread, frame, running, &now);
    }
}

/* A function that folds onto itself, the commonest case, has no calls in between. */
struct frame *iflame_clocks_stop(struct thread *thread, struct frame *top, const struct node *until)
{
    return top->node == until ? iflame_frame_on_path(top) : set_clocks(thread, top, until, false);
}

void iflame_clocks_start(struct thread *thread, struct frame *top, const struct node *until)
{
    if (top->node != until)
        set_clocks(thread, top, until, true);
}

void iflame_frame_clock_start(struct thread *thread, struct frame *frame)
{
    set_clock(thread, frame, true, &(struct instant){0, 0});
}

void iflame_frame_clock_stop(struct thread *thread, struct frame *frame)
{
    set_clock(thread, frame, false, &(struct instant){0, 0});
}
