/* A block for truncated calls is in the trace too, so that its counts survive a kill. But each thread needs
 * its own, and when not even those fit, they are in private memory. Their counts are then added to the
 * functions' records from time to time. */
#ifndef IFLAME_OVERFLOW_H
#define IFLAME_OVERFLOW_H

#include "runtime/state/tree.h"

/* How much such a block needs beside itself, zeroed, for its `handed_over`. */
size_t iflame_overflow_room(const struct pass_descriptor *descriptor);

/* With the process lock, for the tree of any thread. */
void iflame_overflow_hand_over(const struct tree *tree);

#endif
