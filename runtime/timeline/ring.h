/* The chunks that hold a thread's events. Needs signals blocked. */
#ifndef IFLAME_RING_H
#define IFLAME_RING_H

#include "runtime/state/tree.h"

/* A kind and three numbers of 64 bits, at 7 bits a byte. */
enum { LONGEST_EVENT = 32 };

/* Closes the lane's chunk, and gives it a new one or the oldest. Returns false if there is none. */
bool iflame_ring_advance(struct tree *tree, struct lane *lane);

void iflame_ring_count_drop(struct ring *ring);

/* Gives a tree that is in no trace an empty private chunk, so that calibration pays for its events. */
void iflame_ring_rehearse(struct ring *ring);

#endif
