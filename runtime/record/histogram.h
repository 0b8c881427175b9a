/* Fills a node's histogram of durations; trace_format.h describes it. Safe in a hook. */
#ifndef IFLAME_HISTOGRAM_H
#define IFLAME_HISTOGRAM_H

#include "runtime/trace_format.h"

/* Counts `calls` calls of one duration. `noise` is random, and rounds fractions of a count. */
void iflame_histogram_add(struct trace_histogram *histogram, uint64_t ticks, uint64_t calls, uint32_t noise);

#endif
