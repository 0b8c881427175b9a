/* The pauses of state/upcalls.h, and the one in which a sample is taken. */
#ifndef IFLAME_PAUSE_H
#define IFLAME_PAUSE_H

#include "runtime/sample/signals.h"

/* The sampler's handler, which runs with all signals blocked. */
void iflame_pause_for_signal(const struct interruption *signal);

/* Sets what blocking and unblocking signals costs, which a pause cannot measure itself. */
void iflame_pause_set_cost(uint64_t ticks);

#endif
