/* Counted code keeps no shadow stack: the position, and each block's caller, tell where it is. *Settling*
 * pushes the frames that are missing, when the runtime needs them. So the shadow stack always has the outer
 * calls, and the position leads to the rest. Safe in a trap, a hook or a signal handler. */
#ifndef IFLAME_SETTLING_H
#define IFLAME_SETTLING_H

#include "runtime/state/position.h"
#include "runtime/state/thread.h"

void iflame_settle_from(struct thread *thread, const struct pass_slot *position);

/* For a thread that is not parked. The function that the runtime then returns to finds the position changed,
 * and so comes back for its block. */
static inline void iflame_settle(struct thread *thread)
{
    if (iflame_position != SETTLED)
        iflame_settle_from(thread, iflame_position_take());
}

/* The same for a trap that has taken the position, and knows the innermost open call. */
void iflame_settle_at(struct thread *thread, struct timer *timer);

/* For a jump from a position to an open call. If no call on the way has a frame, it counts them as left by
 * the jump, and returns true. */
bool iflame_count_jumps_between(const struct thread *thread, const struct pass_slot *position,
                                const struct timer *target);

/* The top frame if it is pinned, or NULL. Before a trap has settled, it is that of a settling which a signal
 * has interrupted. */
const struct frame *iflame_pinned_top(void);

/* Drops the loose frames at the top, for calls that have ended. No later settling would, as one is pinned. */
void iflame_drop_last_settling(struct thread *thread);

/* Lets counted code go on from a position. It drops the loose frames at the top, but not from `others` on. */
void iflame_unsettle(struct thread *thread, struct pass_slot *position, const struct frame *others);

/* The same for code that was interrupted, and so will not check the position. */
void iflame_unsettle_interrupted(struct thread *thread, struct pass_slot *position,
                                 const struct frame *others);

#endif
