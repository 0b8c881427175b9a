/* Finds and makes the blocks of a thread's tree, and ties their timers to its nodes. Safe in a trap. */
#ifndef IFLAME_BLOCKS_H
#define IFLAME_BLOCKS_H

#include "runtime/state/thread.h"

/* The block for a function whose caller is the open frame `below`, or for one that has begun that zone in
 * its frame `key.anchor`. `below` decides the key's kind and node. NULL if there is no room even for its
 * counts. */
struct pass_block *iflame_block_under(struct thread *thread, const struct frame *below, struct block_key key);

/* Has a stale block's function come to the runtime at its next call, entry or pulse. */
void iflame_block_alarm(const struct block_state *state);

/* Finds the timer's place in the tree, once. Returns whether that was now, and is a fold. */
bool iflame_timer_link(struct thread *thread, struct timer *timer);

/* With the process lock: hides the blocks of replaced libraries, in every tree. */
void iflame_blocks_retire_replaced(void);

/* Within bookkeeping: has the calls that found no room look for it again. */
void iflame_blocks_try_again(struct thread *thread);

#endif
