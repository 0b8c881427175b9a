/* A node has room for its longest call. It gets a list once a second call is above the floor, which rises
 * as lists are made: a small program gets one for every path, and a large one stays small.
 *
 * Only the hook that ends a node's timed call, or the sampler while it has an untimed one open, changes
 * these, so the two never meet. */
#include "runtime/timeline/slowest.h"

#include "runtime/system/clock.h"
#include "runtime/trace/records.h"

enum {
    LISTED_CALLS = 16,
    LISTS_PER_FLOOR = 64,
    FIRST_FLOOR_NS = 1000,
    MOST_FLOOR_DOUBLINGS = 10,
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
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    if (!list_of(details) && details->generation == iflame_local.generation) /* see process/inherited.h */
        add_list(thread->tree, details);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return list_of(details);
}

bool iflame_slowest_is_same_call(const struct trace_slow_call *one, const struct trace_slow_call *other)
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
        is_update = at->ticks && iflame_slowest_is_same_call(at, &call);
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
uint64_t iflame_slowest_ordinal(const struct frame *frame)
{
    uint64_t latest = frame->node->details->last_timed_call;
    if (!frame->ordinal || latest <= UINT32_MAX)
        return frame->ordinal;
    return latest - (uint32_t)((uint32_t)latest - frame->ordinal);
}

void iflame_slowest_offer(struct thread *thread, const struct frame *frame)
{
    struct details *details = frame->node->details;
    struct trace_slow_call call = {frame->elapsed, frame->started, iflame_slowest_ordinal(frame)};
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

void iflame_slowest_add_open(const struct thread *thread, struct details *details,
                             struct trace_slow_call call)
{
    struct slow_list *list = list_of(details);
    if (!list && call.ticks > floor_ticks())
        list = make_list(thread, details);
    if (list)
        add_to_list(details, list, call);
}
