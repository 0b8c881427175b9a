/* Keeps where the time of each path's slowest calls went: of those that lasted longest, and of those that
 * ran, were blocked or were preempted for longest. That is read from the thread's journal as a call ends, so
 * it does not depend on the timeline. Only a thread that is sampled has any. */
#ifndef IFLAME_BREAKDOWNS_H
#define IFLAME_BREAKDOWNS_H

#include "runtime/state/thread.h"

/* A shorter call gets no breakdown, and is no piece of its caller's unless a sample or wait falls in it. */
enum { LONG_CALL_NS = 50000 };

/* For a forked child, with the process lock. */
void iflame_breakdowns_restart(void);

/* For a long timed call that has ended at the tick `end`, before its duration goes into the histogram. Safe
 * in a hook. */
void iflame_breakdowns_offer(struct thread *thread, const struct frame *frame, uint64_t end);

/* For the sampler, within bookkeeping: an untimed call that is still open. A later sighting of it replaces
 * this. */
void iflame_breakdowns_offer_open(struct thread *thread, const struct node *node,
                                  struct trace_slow_call call);

#endif
