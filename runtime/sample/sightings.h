/* Finds the long calls among those that are not timed, by seeing one open more than once. */
#ifndef IFLAME_SIGHTINGS_H
#define IFLAME_SIGHTINGS_H

#include "runtime/state/thread.h"

/* For the sampler, within bookkeeping: the calls that are open have been so since at least the tick `since`.
 * Lists the untimed ones that have lasted long. It changes no frame. */
void iflame_sightings_observe(struct thread *thread, uint64_t since);

#endif
