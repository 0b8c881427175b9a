/* Notes which call sites a sample, a wait or a timed call was under; runtime/trace_chains.h has the words.
 *
 * A timer is given its chain when its call gets a frame, which takes no more than a hash. Records are made
 * only when there is time to put on them, and only so many. Short calls get the first few, which is enough
 * for a small program, and the rest are kept for what takes long. Safe in a trap, unless noted. */
#ifndef IFLAME_CHAINS_H
#define IFLAME_CHAINS_H

#include "runtime/sites/sites.h"
#include "runtime/state/thread.h"

/* For a timer whose call is about to have `frame`, and for a call that moves to another block. */
void iflame_chain_enter(const struct thread *thread, struct frame *frame, struct timer *timer);
void iflame_chain_move(const struct timer *from, struct timer *to);

/* Tells an inlined frame's timer the number of the call by which it has just been entered. */
void iflame_chain_note_inlined(struct timer *timer, uint32_t call);

/* What is needed of a call that is about to end. `node` is NULL if it is of no interest. */
struct chained_call {
    const struct node *node;
    uint64_t running_ticks_before, calls;
};

/* These go before and after the end of a frame's call. */
struct chained_call iflame_chain_before_end(const struct frame *frame, const struct timer *timer);
void iflame_chain_after_end(struct thread *thread, const struct timer *timer,
                            const struct chained_call *call);

/* After samples or waits in `frame` have been added to the site with this key. `call` is the one that was
 * being made, or 0. Needs signals blocked. */
void iflame_chain_note_part(struct thread *thread, const struct frame *frame, struct site_key key,
                            trace_ref call, uint64_t count, uint64_t ns);

/* For a call from a slot that has led to another function than it names. */
void iflame_chain_note_target(struct thread *thread, const struct pass_slot *slot,
                              const struct block_state *callee);

#endif
