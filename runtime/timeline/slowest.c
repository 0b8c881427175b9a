/* A node has room for its longest call. It gets a list once a second call is above the floor, which rises
 * as lists are made: a small program gets one for every path, and a large one stays small.
 *
 * Only the hook that ends a node's timed call, or the sampler while it has an untimed one open, changes
 * these, so the two never meet. */
#include "runtime/timeline/slowest.h"

#include "runtime/inline/holding.h"
#include "runtime/record/calls.h"
#include "runtime/record/tree.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/trace/records.h"

enum {
    LISTED_CALLS = 16,
    LISTS_PER_FLOOR = 64,
    FIRST_FLOOR_NS = 1000,
    MOST_FLOOR_DOUBLINGS = 10,
    /* Untimed calls average under 2 us, so one this long stands out. */
    SHORTEST_SIGHTING_NS = 20000,
};

struct slow_list {
    struct trace_slowest shared;
    struct trace_slow_call calls[LISTED_CALLS];
};

/* Changed with the process lock. A stale value only moves a floor. */
static volatile uint32_t list_count;
static volatile bool out_of_room;

void iflame_slowest_restart(void)
{
    list_count = 0;
    out_of_room = false;
}

void iflame_slowest_try_again(void)
{
    out_of_room = false;
}

static uint64_t floor_ticks(void)
{
    uint32_t step = list_count / LISTS_PER_FLOOR;
    if (step == 0)
        return 0;
    return iflame_ticks_of((uint64_t)FIRST_FLOOR_NS
                           << (step > MOST_FLOOR_DOUBLINGS ? MOST_FLOOR_DOUBLINGS : step - 1));
}

static struct slow_list *list_of(const struct details *details)
{
    return details->moments.longest_ordinal == TRACE_HAS_LIST
               ? (struct slow_list *)(uintptr_t)details->moments.longest_start
               : NULL;
}

static void note_unlisted(struct details *details, uint64_t ticks)
{
    if (ticks > details->moments.unlisted_ticks)
        details->moments.unlisted_ticks = ticks < UINT32_MAX ? (uint32_t)ticks : UINT32_MAX;
}

/* With signals blocked and the process lock. It takes over the node's own longest call. */
static void add_list(const struct tree *tree, struct details *details)
{
    struct slow_list *list =
        iflame_records_reserve(TRACE_RECORD_SLOWEST, sizeof *list, WANTED_FOR_TIMELINE, NULL);
    if (!list) {
        out_of_room = true;
        return;
    }
    struct trace_node_moments *moments = &details->moments;
    list->shared.thread = tree->ref;
    list->shared.node = details->ref;
    list->shared.capacity = LISTED_CALLS;
    list->shared.calls_at = offsetof(struct slow_list, calls);
    if (moments->longest_start)
        list->calls[0] = (struct trace_slow_call){details->shared.histogram.longest, moments->longest_start,
                                                  moments->longest_ordinal};
    iflame_records_publish();
    list_count++;
    moments->longest_ordinal = TRACE_HAS_LIST;
    /* Pairs with a reader of the live file, which must not take the pointer for a time. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    moments->longest_start = (uintptr_t)list;
}

static struct slow_list *make_list(const struct thread *thread, struct details *details)
{
    if (out_of_room || !thread->tree->ref)
        return NULL;
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_lock();
    if (!list_of(details) && details->generation == iflame_local.generation) /* see inherited.h */
        add_list(thread->tree, details);
    iflame_unlock();
    iflame_pause_end(&pause);
    return list_of(details);
}

static bool is_same_call(const struct trace_slow_call *one, const struct trace_slow_call *other)
{
    uint64_t ordinal = one->ordinal & ~TRACE_AT_LEAST;
    return one->start_ticks == other->start_ticks ||
           (ordinal && ordinal == (other->ordinal & ~TRACE_AT_LEAST) && one->ordinal & TRACE_AT_LEAST);
}

static void add_to_list(struct details *details, struct slow_list *list, struct trace_slow_call call)
{
    struct trace_slow_call *slot = list->calls;
    bool is_update = false;
    for (struct trace_slow_call *at = list->calls; at < list->calls + LISTED_CALLS && !is_update; at++) {
        is_update = at->ticks && is_same_call(at, &call);
        slot = is_update || at->ticks < slot->ticks ? at : slot;
    }
    if (!is_update) {
        note_unlisted(details, call.ticks < slot->ticks ? call.ticks : slot->ticks);
        if (call.ticks <= slot->ticks)
            return;
    }
    /* The process may be killed, or a handler jump away, between any two of these. */
    slot->ticks = 0;
    SIGNAL_FENCE();
    slot->start_ticks = call.start_ticks;
    slot->ordinal = call.ordinal;
    SIGNAL_FENCE();
    slot->ticks = call.ticks;
}

/* A frame has room for the low half. Other calls can have begun while this one's fiber was away. */
static uint64_t ordinal_of(const struct frame *frame)
{
    uint64_t latest = frame->node->details->last_timed_call;
    if (!frame->ordinal || latest <= UINT32_MAX)
        return frame->ordinal;
    return latest - (uint32_t)((uint32_t)latest - frame->ordinal);
}

void iflame_slowest_offer(struct thread *thread, const struct frame *frame)
{
    struct details *details = frame->node->details;
    struct trace_slow_call call = {frame->elapsed, frame->started, ordinal_of(frame)};
    uint64_t longest = details->shared.histogram.longest;
    uint64_t runner_up = call.ticks < longest ? call.ticks : longest;
    bool ordinal_fits = call.ordinal < TRACE_HAS_LIST;
    struct slow_list *list = list_of(details);
    if (!list && (runner_up > floor_ticks() || (call.ticks > longest && !ordinal_fits)))
        list = make_list(thread, details);
    if (list) {
        add_to_list(details, list, call);
        return;
    }
    note_unlisted(details, runner_up);
    if (call.ticks > longest) {
        details->moments.longest_start = call.start_ticks;
        details->moments.longest_ordinal = ordinal_fits ? (uint32_t)call.ordinal : 0;
    }
}

/* Otherwise the counters do not tell which call the frame is: a hook is in the middle of counting it, or
 * fibers or a recursion share its node. */
static bool has_one_open_call(const struct frame *frame)
{
    const struct timer *timer = iflame_frame_timer(frame);
    if (!iflame_frame_is_loose(frame))
        return iflame_frame_may_be_timed(frame) && iflame_open_calls(frame->node) == 1;
    return timer && timer->node == frame->node && iflame_timer_counts_on_node(timer) && !timer->is_late &&
           !iflame_timer_is_reentrant(timer) && iflame_timer_open_calls(timer) == 1;
}

/* A block has counted the call, and its trap has yet to start the clock. */
static bool is_about_to_be_timed(const struct frame *frame)
{
    struct timer *timer = iflame_frame_timer(frame);
    return timer && (int16_t)timer->words->entries <= 0 && iflame_timer_calls_to_pass(timer) == 0;
}

/* A number that stays the same as long as the frame's call is open. */
static uint64_t number_of_call(const struct frame *frame)
{
    const struct node *node = frame->node;
    const struct timer *timer = iflame_frame_timer(frame);
    return timer ? trace_exit_count(timer->words->exits) + timer->taken - timer->holders
                 : node->shared.exits + node->details->shared.jumps - node->details->shared.folded;
}

/* Returns since when the node's open call is known to have been open. */
static uint64_t sight(struct sightings *sightings, const struct node *node, uint64_t calls, uint64_t since)
{
    struct sighting *sighting = &sightings->by_depth[node->details->depth % WATCHED_CALLS];
    if (sighting->node != node || sighting->calls != calls || sighting->since < sightings->void_until)
        *sighting =
            (struct sighting){node, calls, since > sightings->void_until ? since : sightings->void_until};
    return sighting->since;
}

static void observe_call(struct thread *thread, const struct frame *frame, uint64_t since)
{
    const struct node *node = frame->node;
    since = sight(&thread->tree->sightings, node, number_of_call(frame), since);
    struct details *details = node->details;
    uint64_t ticks = iflame_local.pause_start > since ? iflame_local.pause_start - since : 0;
    if (ticks < iflame_ticks_of(SHORTEST_SIGHTING_NS) || ticks <= details->moments.unlisted_ticks)
        return;
    struct slow_list *list = list_of(details);
    if (!list && ticks > floor_ticks())
        list = make_list(thread, details);
    if (iflame_frame_timer(frame))
        iflame_timer_tell_node(iflame_frame_timer(frame));
    /* Another fiber may have made later calls on this path. */
    uint64_t ordinal = thread->fiber ? 0 : iflame_node_entries(node) - details->shared.folded;
    if (list)
        add_to_list(details, list, (struct trace_slow_call){ticks, since, ordinal | TRACE_AT_LEAST});
}

void iflame_slowest_observe(struct thread *thread, uint64_t since)
{
    struct frame *frame = iflame_thread_top(thread);
    for (int steps = 0; !thread->suspended && steps < WATCHED_CALLS && frame->key != KEY_ROOT; steps++) {
        if (has_one_open_call(frame) && !is_about_to_be_timed(frame))
            observe_call(thread, frame, since);
        frame = iflame_open_frame(frame - 1);
    }
}
