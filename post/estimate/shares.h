/* Corrects the estimates of times.h by a thread's samples and waits. Timestamps tell the total of a long
 * call, but distort short ones. Samples tell each path's *share* of the running time, however short its calls
 * are.
 *
 * It is arithmetic only, on arrays that the caller owns. Any numbers are safe, and times are in
 * nanoseconds.
 *
 * The running time of each region (see regions.h) is divided in this order:
 *
 * 1. Where the samples fall short of the time by more than chance, the shortfall goes to the paths whose
 *    first estimate exceeds their samples by more than timestamps can err.
 * 2. The hooks get the share (h + 4) / (n + 4/e) of the rest, and at least (h - 4) / n. Here h of the
 *    region's n samples were in them, and e is the share to expect from their calibrated cost.
 * 3. The paths divide what is left by their S samples, with the weight S^2 / (S^2 + 4), and by their first
 *    estimates with the remaining weight.
 * 4. A partly timed path is raised to what was measured of it, at the others' expense.
 * 5. Code without hooks, and source lines, divide their function's time by its samples alone.
 *
 * Frequent calls with no timed call around them take what their samples stand for, but never more time
 * than their thread had. */
#ifndef IFLAME_POST_ESTIMATE_SHARES_H
#define IFLAME_POST_ESTIMATE_SHARES_H

#include "post/estimate/times.h"

/* A processor runs a function's own instructions while it waits for those that count, and the samples fall on
 * the latter. So this share of them speaks for the function when the program's time is divided. Against perf
 * on plain builds, any share from a seventh to a third does about as well. */
#define OVERLAPPED_SHARE 0.2

struct tally {
    double count;
    double ns; /* what those samples stand for */
};

static inline void tally_add(struct tally *into, struct tally from)
{
    into->count += from.count;
    into->ns += from.ns;
}

/* As METRIC_SAMPLE_US and its square: a sample in the kernel stands for more time than perf's others. */
struct sample_sizes {
    uint64_t us, us_squared;
};

struct sample_sizes sample_sizes_of(struct tally samples);

/* Goes with the path_time of the same index. */
struct path_share {
    /* What was recorded on the path itself. */
    struct tally program;      /* the samples in the program's own code */
    struct sample_sizes sizes; /* of those */
    struct tally hooks;        /* the samples in the profiler's code; only on a counted path */
    double overlapped_ns;      /* the part of `program` that is in some path's `hooks` too, and only weighs */
    double blocked_ns;
    double preempted_ns;
    /* The path itself if its calls are counted. For code that only samples tell of, the nearest counted path
     * above it, whose time it takes a part of, or 0. */
    uint32_t counted_path;

    /* The results, beside those in the path_time. */
    bool self_sampled;
    bool total_sampled;
    uint32_t preemption_pool; /* paths with the same one, other than 0, share their preempted time */
    uint64_t self_cpu_ns;     /* these three add up to its self time */
    uint64_t self_blocked_ns;
    uint64_t self_preempted_ns;
    uint64_t self_sampled_ns; /* the part of self_cpu_ns that its samples can tell about */
};

struct share_settings {
    struct hook_costs costs;
    double period_ns;    /* what one sample stands for; above 0 */
    double thread_ns;    /* all the time that the thread had for its calls; unknown unless above 0 */
    double long_path_ns; /* a path that has been timed for this long has enough samples to divide its time */
    bool timed;          /* whether there are timestamps */
    bool raw;            /* leave the hooks' time in */
};

struct share_summary {
    double hooks_ns;
    double hooks_preempted_ns;
    double cpu_ns;      /* of all paths, with hooks_ns */
    double fallback_ns; /* in partly timed paths that had too few samples */
};

/* Adds to `program` and `sizes`. */
void share_add_samples(struct path_share *share, struct tally samples);

/* The mean time that one of the samples stands for, or `otherwise` if there are none. */
double mean_sample_ns(const struct path_share *shares, size_t count, double otherwise);

/* Fills in the results of both arrays. It may change what was recorded, too. */
struct share_summary estimate_shares(struct path_time *times, struct path_share *shares, size_t count,
                                     const struct share_settings *settings);

#endif
