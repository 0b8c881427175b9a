/* Keeps each path's longest calls, however far the timeline has moved on. */
#ifndef IFLAME_SLOWEST_H
#define IFLAME_SLOWEST_H

#include "runtime/state/thread.h"

/* For a forked child, with the process lock. */
void iflame_slowest_restart(void);
/* Once the trace can grow again. */
void iflame_slowest_try_again(void);

/* A timed call's number among its path's calls, or 0. */
uint64_t iflame_slowest_ordinal(const struct frame *frame);
/* Whether `other` is a later word on the call that `one` tells of. */
bool iflame_slowest_is_same_call(const struct trace_slow_call *one, const struct trace_slow_call *other);

void iflame_slowest_offer(struct thread *thread, const struct frame *frame);

/* For a timed call that has ended, before its duration goes into the histogram. Safe in a hook. */
static inline void iflame_slowest_note(struct thread *thread, const struct frame *frame)
{
    if (UNLIKELY(frame->elapsed > frame->node->details->moments.unlisted_ticks))
        iflame_slowest_offer(thread, frame);
}

/* For the sampler, within bookkeeping: an untimed call that is still open. A later sighting of it replaces
 * this. */
void iflame_slowest_add_open(const struct thread *thread, struct details *details,
                             struct trace_slow_call call);

#endif
