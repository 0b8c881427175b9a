/* A node's histogram of call durations is a ring of buckets, which the runtime merges and halves as it fills;
 * see trace_histogram. Here a bucket has a *number*, which goes on counting where the ring wraps round. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_HISTOGRAM_H
#define IFLAME_POST_READ_RECORDED_FILE_HISTOGRAM_H

#include "runtime/trace_format.h"

/* Gives the numbers of the buckets from the shortest call to the longest. Returns false if the histogram is
 * empty or makes no sense. */
bool histogram_range(const struct trace_histogram *histogram, uint32_t *first, uint32_t *last);

/* Leaves the calls that ended after `earlier` was copied. Returns whether the longest of them is
 * then only known by its bucket. */
bool subtract_histogram(struct trace_histogram *later, const struct trace_histogram *earlier);

#endif
