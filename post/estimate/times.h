/* Estimates the time on each path of a call tree from the calls that were timed. A frequent, short call is
 * mostly only counted, and the few that are timed stand for the rest. The cost of the *hooks*, the code that
 * counts and times a call, is taken out. Then the tree is made to fit, so that no path's children exceed it.
 *
 * It is arithmetic only, on arrays that the caller owns. Any numbers are safe, and times are in
 * nanoseconds. The steps are:
 *
 * 1. Timed calls add their measured time. One that has not ended is timed up to the end of the run.
 * 2. Untimed calls add the mean of the timed calls that stand for them. Folded calls add nothing, since
 *    their time is within the outer call's.
 * 3. The calibrated cost of the hooks is taken out, never below zero.
 * 4. A partly timed path takes at least as long as its children. Children that exceed their parent are
 *    scaled down, first in the part that was not measured. Self time is what the children leave. */
#ifndef IFLAME_POST_ESTIMATE_TIMES_H
#define IFLAME_POST_ESTIMATE_TIMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a call's pair of hooks costs. All zero leaves that cost in the times. */
struct hook_costs {
    double counted;
    double timed;
    double timed_inner; /* the part of `timed` between the two timestamps */
    double detour;      /* a call that gets no path of its own: it is folded into a recursion, or truncated */
    double inline_counted, inline_timed, inline_timed_inner; /* for a call that a compiler pass counts */
};

/* A call is counted by called hooks, or inline by a compiler pass: with a timer, or with a plain counter. */
enum counting { BY_HOOKS, BY_TIMER, BY_COUNTER };

/* How to bring a single call's duration, once `timed_inner` is off it, in line with its path's total.
 * Only its running time is scaled. */
struct duration_scaling {
    double scale;
    double usual_ns;   /* running time beyond this... */
    double long_scale; /* ...is scaled by this instead */
    double mean_ns;    /* the running time of a call that may have waited */
};

struct path_time {
    /* What was recorded. Path 0 is a root that stands for no call, and parents come first. */
    double timed_calls;
    double untimed_calls;
    double detour_calls; /* folded or truncated, and within this path's time */
    double timed_ns;
    double timed_wait_ns;   /* the part of timed_ns that is known to be waits, which estimate_times omits */
    double sampled_mean_ns; /* of the untimed calls, going by timed ones; negative if there is none */
    uint32_t parent;
    enum counting counting;
    bool incomplete; /* an unknown part of its time went unmeasured */
    bool cut_short;  /* and that part came after the last timestamp, so its time is a lower bound and no
                        estimate */
    bool has_truncated_callees; /* which no clock has measured */

    /* The results. A total is the path's self time and its children's totals. */
    bool total_estimated;
    bool self_estimated;
    uint64_t total_ns;
    uint64_t self_ns;
    struct duration_scaling durations;
};

void estimate_times(struct path_time *paths, size_t count, const struct hook_costs *costs);

/* The first four costs, for the way in which the path's calls were counted. */
struct hook_costs costs_for(const struct path_time *path, const struct hook_costs *costs);

/* What the hooks of a path's own calls cost. */
double hook_cost_of(const struct path_time *path, const struct hook_costs *costs);

/* The running time of a path's calls without the cost of their own timestamps, but with the hooks
 * below them. */
double timed_estimate(const struct path_time *path, const struct hook_costs *costs);

/* How long a call took that was measured at `ns`, without `timed_inner`. The path has its results. */
uint64_t estimate_duration(const struct path_time *path, double ns);

/* Adds a path that has its results to a sum, which starts zeroed and is fit for estimate_duration(). All its
 * calls count as timed there, with the `adopted` ones, which began on another path. */
void add_to_whole_time(struct path_time *sum, const struct path_time *path, double adopted,
                       const struct hook_costs *costs);

/* fmin() is a call, which is too slow for each bucket of each path's histogram. */
static inline double quick_fmin(double a, double b)
{
    return a < b ? a : b;
}

static inline double timed_running_ns(const struct path_time *path)
{
    return path->timed_ns > path->timed_wait_ns ? path->timed_ns - path->timed_wait_ns : 0;
}

/* Rounds to the nearest number that is neither negative nor too large to hold. */
static inline uint64_t whole_number(double value)
{
    return value >= 0x1p63 ? UINT64_C(1) << 63 : value > 0 ? (uint64_t)(value + 0.5) : 0;
}

#endif
