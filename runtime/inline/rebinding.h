/* A function keeps its block in a register while it runs. That block goes stale when the function begins or
 * ends a zone, and when its thread forks, pauses, changes its labels or hands its fiber to another. The
 * runtime then changes the position, the function asks for its block again, and its open calls move there.
 * Safe in a trap. */
#ifndef IFLAME_REBINDING_H
#define IFLAME_REBINDING_H

#include "runtime/state/thread.h"

/* For a function that is running in the frame of this timer, with the position settled: ends the calls that
 * it cannot be in any more, since a jump has left them. `by_jump` says that there surely was one. */
void iflame_come_back_to(struct thread *thread, struct timer *timer, bool by_jump);

/* The block that the function at the top of the shadow stack is to go on with, in place of `block`. */
struct pass_block *iflame_rebind(struct thread *thread, struct pass_block *block, uintptr_t stack_mark);

/* The block that such a function had before it was given a sink, or NULL. */
struct pass_block *iflame_block_before_sink(const struct pass_block *sink);

#endif
