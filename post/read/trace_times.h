/* Estimates the time on each path of a call tree from the calls that were timed. It is arithmetic
 * only, and docs/times.md explains it. Any numbers are safe, and times are in nanoseconds. */
#ifndef IFLAME_POST_READ_TRACE_TIMES_H
#define IFLAME_POST_READ_TRACE_TIMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a call's pair of hooks costs. All zero leaves that cost in the times. */
struct hook_costs {
    double counted;
    double timed;
    double timed_inner; /* the part of `timed` between the two timestamps */
    double detour;
};

struct path_time {
    /* What was recorded. Path 0 is a root that stands for no call, and parents come first. */
    double timed_calls;
    double untimed_calls;
    double detour_calls; /* folded or truncated, and within this path's time */
    double timed_ns;
    double sampled_mean_ns; /* of the untimed calls; negative if there is no sample */
    uint32_t parent;
    bool incomplete; /* an unknown part of its time went unmeasured */

    /* The results. A total is the path's self time and its children's totals. */
    bool total_estimated;
    bool self_estimated;
    uint64_t total_ns;
    uint64_t self_ns;
    double duration_scale; /* for a single call's time, once `timed_inner` is taken off it */
};

void estimate_times(struct path_time *paths, size_t count, const struct hook_costs *costs);

/* What the hooks of a path's own calls cost. */
double hook_cost_of(const struct path_time *path, const struct hook_costs *costs);

/* Rounds to the nearest number that is neither negative nor too large to hold. */
static inline uint64_t whole_number(double value)
{
    return value >= 0x1p63 ? UINT64_C(1) << 63 : value > 0 ? (uint64_t)(value + 0.5) : 0;
}

#endif
