/* Merges a thread's samples and waits with its timestamps. It is arithmetic only, and docs/times.md
 * explains it. Any numbers are safe, and times are in nanoseconds. */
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

/* Goes with the path_time of the same index. */
struct path_share {
    /* What was recorded on the path itself. */
    struct tally program;
    struct sample_sizes sizes; /* of those; only passed on */
    struct tally hooks;        /* only on a path that is its own owner */
    double overlapped_ns;      /* the part of `program` that is in some path's `hooks` too, and only weighs */
    double blocked_ns;
    double preempted_ns;
    /* The path itself if it has hooks. Else the nearest such path above it, or 0. */
    uint32_t owner;

    /* The results, beside those in the path_time. */
    bool self_sampled;
    bool total_sampled;
    uint64_t self_cpu_ns; /* these three add up to its self time */
    uint64_t self_blocked_ns;
    uint64_t self_preempted_ns;
    uint64_t self_sampled_ns; /* the part of self_cpu_ns that its samples can tell about */
};

struct share_settings {
    struct hook_costs costs;
    double period_ns; /* what one sample stands for; above 0 */
    double thread_ns; /* all the time that the thread had for its calls; unknown unless above 0 */
    bool timed;       /* whether there are timestamps */
    bool raw;         /* leave the hooks' time in */
};

struct share_summary {
    double hooks_ns;
    double hooks_preempted_ns;
    double cpu_ns;      /* of all paths, with hooks_ns */
    double fallback_ns; /* in partly timed paths that had too few samples */
};

struct share_summary estimate_shares(struct path_time *times, struct path_share *shares, size_t count,
                                     const struct share_settings *settings);

#endif
