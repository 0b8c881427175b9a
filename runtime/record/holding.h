/* A frame of the shadow stack *holds* a call that a block has counted. The call's timer is then armed, so its
 * exit comes to the runtime, and is counted on the frame's node like a hook's. That is how such a call is
 * timed, left by a jump or moved to other labels.
 *
 * A *loose* frame only stands for a part of the path, as within a folded recursion, where holding every call
 * would cost too much. It is in no count, and is dropped once it is the top. Safe in a trap. */
#ifndef IFLAME_HOLDING_H
#define IFLAME_HOLDING_H

#include "runtime/state/thread.h"

/* Has a loose frame hold the innermost open call of its timer. */
void iflame_frame_hold(struct thread *thread, struct frame *frame);

/* The opposite, for a call that has turned out to be within a folded recursion. */
void iflame_frame_loosen(struct thread *thread, struct frame *frame);

/* Gives a frame the timer of another block, which its function goes on with. It holds its call from then on.
 */
void iflame_frame_move(struct thread *thread, struct frame *frame, struct timer *timer);

/* For a frame that is about to be popped. */
void iflame_frame_release(const struct thread *thread, struct frame *frame);

/* For an armed timer that has just counted an exit. Returns whether that was a call which a frame holds. */
bool iflame_timer_ends_held_call(struct timer *timer);

/* Takes that exit back, as it is to be counted on the frame's node. */
void iflame_timer_take_exit_back(const struct timer *timer);

/* Lets that exit stand, as it is that of a later call which had been given up for left, or taken as an outer
 * one. The held call is then open again. */
void iflame_timer_pass_exit(struct timer *timer);

/* Counts open calls that no frame holds as left by a jump. */
void iflame_timer_count_jumps(struct timer *timer, uint32_t calls);

#endif
