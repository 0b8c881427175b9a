/* Keeps the countdown of a block's timer in step with the adaptive clock of its node. Safe in a trap. */
#ifndef IFLAME_COUNTDOWNS_H
#define IFLAME_COUNTDOWNS_H

#include "runtime/state/thread.h"

/* Adds its latest entries to those that its node knows of. */
void iflame_timer_tell_node(struct timer *timer);

/* How many calls may pass, with the latest, before one of this timer's needs the runtime. */
uint64_t iflame_timer_calls_to_pass(struct timer *timer);

/* Whether its next entry traps to be timed, or its latest has yet to. `timer` may be NULL. */
bool iflame_timer_is_due(struct timer *timer);

/* For when its node may want the next call timed sooner or later than before. `timer` may be NULL. */
void iflame_timer_reschedule(const struct thread *thread, struct timer *timer);

#endif
