/* The first half of estimate_shares: how much time there is to divide in each part of a tree. */
#ifndef IFLAME_POST_READ_TRACE_REGIONS_H
#define IFLAME_POST_READ_TRACE_REGIONS_H

#include "post/read/trace_shares.h"

#include <math.h>

/* The expected cost of the hooks weighs as much as this many samples in them. */
enum { HOOK_PRIOR_SAMPLES = 4 };

/* A wholly timed path, its head, and all below it down to the next heads. Region 0 is headed by the
 * root, and no clock bounds it. */
struct region {
    uint32_t head;
    uint32_t members;    /* the paths that have hooks */
    double inner_clocks; /* the time of the next heads */
    double waits;
    double stretches; /* how often the thread came into the region */
    double clock_scale, wait_scale;

    struct tally program, hooks;
    double calibrated, prior, excess;

    double pool;      /* running time, at first with the hooks' */
    double unsampled; /* the part of the pool that samples cannot have seen */
    double hooks_ns;
    double trust; /* in the samples, from 0 to 1 */

    double reserved, unreserved;
    double left; /* of the pool, while whole nanoseconds are handed out */
};

/* What is worked out for a path that has hooks. `..._below` is with the path itself. */
struct member {
    uint32_t region;
    struct tally program; /* with the paths that it owns */
    double calibrated;    /* the hooks' cost within its self time */
    double blur;          /* how far timestamps can put its self time off */
    double excess;        /* how far timestamps put it above its samples, beyond that */
    double hooks_ns, hooks_below;
    double self, self_below; /* running time, within the region */
    double taken_below;      /* by hooks and by the next heads */
    double reserved_share;   /* of `self`, by measurements on this path or above */
    double sampled;          /* the part of `self` that its samples divide */
    double unsampled;        /* and the part that they cannot have seen */
    double hook_share;       /* of its running time */
    double cpu_below;
    double decided_below; /* by samples, and not bounded by a clock */
};

struct merge {
    struct path_time *times;
    struct path_share *shares;
    size_t count;
    const struct share_settings *settings;
    struct member *members;
    struct region *regions;
    uint32_t region_count;
    struct share_summary summary;
};

/* Call it after estimate_times, with zeroed members. Allocates the regions, and splits the time of each
 * into waits, hooks and a pool for its paths. */
void measure_regions(struct merge *merge);

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* The factor, at most 1, that makes `wanted` fit in `room`. */
static inline double fitting(double wanted, double room)
{
    return wanted > room ? fmax(ratio(room, wanted), 0) : 1;
}

static inline bool has_hooks(const struct merge *merge, size_t index)
{
    return merge->shares[index].owner == index;
}

/* A call that is still open heads a region too: its samples end about where its clock does. */
static inline bool is_head(const struct merge *merge, size_t index)
{
    const struct path_time *time = &merge->times[index];
    return has_hooks(merge, index) && time->untimed_calls == 0 && (!time->incomplete || time->timed_ns > 0);
}

static inline struct region *region_of(const struct merge *merge, size_t index)
{
    return &merge->regions[merge->members[index].region];
}

#endif
