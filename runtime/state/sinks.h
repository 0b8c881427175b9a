/* Counted code needs a block even while nothing is recorded: before the runtime has started, in a vfork
 * child, or with IFLAME_OUTPUT=none. It then gets its descriptor's sink, which all threads share and nobody
 * reads. Nothing here needs thread-local storage, and a library has it even without a runtime. */
#ifndef IFLAME_STATE_SINKS_H
#define IFLAME_STATE_SINKS_H

#include "runtime/state/position.h"

struct pass_block *iflame_sink(const struct pass_descriptor *descriptor);

/* Answers any trap with a sink. `words->block` is a sink too, if the trap takes one. */
void iflame_sink_trap(enum trap trap, struct trap_words *words);

#endif
