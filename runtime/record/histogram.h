/* Fills a node's histogram of durations; trace_format.h describes it. Safe in a hook. */
#ifndef IFLAME_HISTOGRAM_H
#define IFLAME_HISTOGRAM_H

#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

/* The rare steps of iflame_histogram_add. */
void iflame_histogram_widen(struct trace_histogram *histogram, uint64_t ticks);
void iflame_histogram_halve(struct trace_histogram *histogram);

static inline uint32_t iflame_histogram_bucket(const struct trace_histogram *histogram, uint64_t ticks)
{
    return trace_histogram_position(ticks) >> histogram->scale;
}

/* Counts `calls` calls of one duration. `noise` is random, and rounds fractions of a count. */
static inline void iflame_histogram_add(struct trace_histogram *histogram, uint64_t ticks, uint64_t calls,
                                        uint32_t noise)
{
    if (UNLIKELY(ticks < histogram->shortest || ticks > histogram->longest || !histogram->filled))
        iflame_histogram_widen(histogram, ticks);
    uint16_t *bucket =
        &histogram->buckets[iflame_histogram_bucket(histogram, ticks) % TRACE_HISTOGRAM_BUCKETS];
    for (;;) {
        uint64_t fraction = noise & ((UINT64_C(1) << histogram->halvings) - 1);
        uint64_t count = *bucket + ((calls + fraction) >> histogram->halvings);
        if (LIKELY(count <= UINT16_MAX)) {
            *bucket = (uint16_t)count;
            return;
        }
        iflame_histogram_halve(histogram);
    }
}

#endif
