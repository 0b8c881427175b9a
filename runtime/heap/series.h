/* A heap's live bytes over time. No point is ever moved or merged: later stretches have longer steps. */
#ifndef IFLAME_SERIES_H
#define IFLAME_SERIES_H

#include "runtime/heap/heap.h"

void iflame_series_init(struct series *series);

/* Without the process lock. Safe in a signal handler. */
void iflame_series_note(struct heap *heap, uint64_t ticks, uint64_t live_bytes);

#endif
