/* Turns a node's histogram into the model's distribution of call durations. */
#ifndef IFLAME_POST_READ_RECORDED_TREES_DURATIONS_H
#define IFLAME_POST_READ_RECORDED_TREES_DURATIONS_H

#include "post/estimate/times.h"
#include "post/model/distribution.h"
#include "runtime/trace_format.h"

struct duration_source {
    const struct trace_histogram *histogram;
    double calls;           /* that began on the path or were open at a fork, without folded ones */
    uint64_t running_ticks; /* of a call that has not ended, or 0 */
    const struct path_time *time;
    bool shares_time; /* `time` is also that of other calls, under other labels */
    double ns_per_tick;
    double timed_inner_ns;
};

/* No duration exceeds the path's total, and that of an only call equals it. May return NULL. */
struct distribution *trace_durations(const struct duration_source *source);

/* Whether the calls differ so much that the histogram had to make its buckets wide. */
bool trace_durations_are_coarse(const struct duration_source *source);

#endif
