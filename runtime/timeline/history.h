/* Notes when each sample and wait happened, in the pool that trace_history.h describes.
 *
 * A tree has three *chains* of spells, for its running, blocked and preempted time. The last spell of a chain
 * belongs to its thread, which adds to it without a lock. All others belong to the process: once the pool is
 * nearly full, a thread that needs a spell sweeps on through it, and merges neighbours that lie within one
 * *grain* of time. The grain doubles when a whole sweep has freed little. So all threads get the same
 * resolution, however many there are and whenever they began.
 *
 * Needs signals blocked, and the process lock not held. */
#ifndef IFLAME_HISTORY_H
#define IFLAME_HISTORY_H

#include "runtime/state/tree.h"

/* For `ns` that have just been added to a site, and that ended as the present bookkeeping began. */
void iflame_history_add(struct tree *tree, trace_ref site, enum trace_site_kind kind, uint64_t ns);

/* For a forked child, whose trace starts with no history. */
void iflame_history_restart(void);

#endif
