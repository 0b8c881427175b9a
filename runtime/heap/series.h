/* A heap's live bytes over time. No point is ever moved or merged: later stretches have longer steps. */
#ifndef IFLAME_SERIES_H
#define IFLAME_SERIES_H

#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

enum { MOST_STRETCHES = 40 };

struct heap;

struct series {
    uint64_t start_ticks;
    uint32_t first_step_bits;
    struct trace_heap_point *stretches[MOST_STRETCHES];
};

void iflame_series_init(struct series *series);

/* Without the process lock. Safe in a signal handler. */
void iflame_series_note(struct heap *heap, uint64_t ticks, uint64_t live_bytes);

#endif
