/* The bookkeeping of state/upcalls.h, and that in which a sample is taken. */
#ifndef IFLAME_RUNTIME_PROCESS_BOOKKEEPING_H
#define IFLAME_RUNTIME_PROCESS_BOOKKEEPING_H

#include "runtime/sample/signals.h"

/* The sampler's handler, which runs with all signals blocked. */
void iflame_bookkeeping_for_signal(const struct interruption *signal);

/* Sets what blocking and unblocking signals costs, which bookkeeping cannot measure itself. */
void iflame_bookkeeping_set_cost(uint64_t ticks);

#endif
