#include "runtime/sample/sightings.h"

#include "runtime/record/calls.h"
#include "runtime/record/countdowns.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/breakdowns.h"
#include "runtime/timeline/slowest.h"

/* Untimed calls average under 2 us, so one this long stands out. */
enum { SHORTEST_SIGHTING_NS = 20000 };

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
    uint64_t ticks = iflame_local.bookkeeping_start > since ? iflame_local.bookkeeping_start - since : 0;
    if (ticks < iflame_ticks_of(SHORTEST_SIGHTING_NS))
        return;
    if (iflame_frame_timer(frame))
        iflame_timer_tell_node(iflame_frame_timer(frame));
    /* Another fiber may have made later calls on this path. */
    uint64_t ordinal = thread->fiber ? 0 : iflame_node_entries(node) - details->shared.folded;
    const struct trace_slow_call call = {ticks, since, ordinal | TRACE_AT_LEAST};
    if (ticks > details->moments.unlisted_ticks)
        iflame_slowest_add_open(thread, details, call);
    iflame_breakdowns_offer_open(thread, node, call);
}

void iflame_sightings_observe(struct thread *thread, uint64_t since)
{
    struct frame *frame = iflame_thread_top(thread);
    for (int steps = 0; !thread->suspended && steps < WATCHED_CALLS && !iflame_frame_is_root(frame);
         steps++) {
        if (has_one_open_call(frame) && !iflame_timer_is_due(iflame_frame_timer(frame)))
            observe_call(thread, frame, since);
        frame = iflame_open_frame(frame - 1);
    }
}
