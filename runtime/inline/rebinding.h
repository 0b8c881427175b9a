/* A function keeps its block in a register while it runs. That block goes stale when the function begins or
 * ends a zone, and when its thread forks, pauses, changes its labels or hands its fiber to another. The
 * runtime then changes the position, the function asks for its block again, and its open calls move there.
 * Safe in a trap.
 *
 * One block serves all the calls of a folded recursion, so after a jump its counters no longer tell which
 * are open. A zone, and a call that has moved, therefore carry a *stack mark*: their place on the machine
 * stack. The gcc plugin has arguments popped right after each call, so that a function's mark is the same
 * at all its traps. */
#ifndef IFLAME_REBINDING_H
#define IFLAME_REBINDING_H

#include "runtime/state/thread.h"

/* A function that has found the position to be another than its block. */
struct comeback {
    struct timer *timer;          /* of the frame that it is running in */
    const struct pass_slot *slot; /* of the call that has just returned to it, or NULL */
    uintptr_t stack_mark;
    bool by_jump; /* there surely was one */
};

/* With the position settled, ends the calls that it cannot be in any more, since a jump has left them. */
void iflame_come_back_to(struct thread *thread, const struct comeback *comeback);

/* The block that the function at the top of the shadow stack is to go on with. It is running in the frame of
 * this timer. */
struct pass_block *iflame_rebind(struct thread *thread, const struct timer *timer, uintptr_t stack_mark);

/* The block that such a function had before it was given a sink, or NULL. */
struct pass_block *iflame_block_before_sink(const struct pass_block *sink);

#endif
