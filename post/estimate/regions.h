/* The first half of estimate_shares: how much time there is to divide in each part of a tree. */
#ifndef IFLAME_POST_ESTIMATE_REGIONS_H
#define IFLAME_POST_ESTIMATE_REGIONS_H

#include "post/estimate/shares.h"

#include <math.h>

/* The expected cost of the hooks weighs as much as this many samples in them. */
enum { HOOK_PRIOR_SAMPLES = 4 };

/* A thread can have millions of regions and members, so what only one step needs shares its memory with
 * that of the other steps, in a union. Each step clears its part before it starts. */

struct region_load {
    double inner_clocks; /* the time of the next heads */
    double waits;
};

struct region_evidence {
    double stretches; /* how often the thread came into the region */
    struct tally program;
    double overlapped_ns; /* see path_share */
    double hook_samples_ns;
    double masked_ns; /* the part of that in which the program's own instructions are taken to have run */
    double calibrated, prior, excess;
    double unsampled; /* the part of the pool that samples cannot have seen */
};

struct region_claims {
    double reserved, unreserved;
    double left; /* of the pool, while whole nanoseconds are handed out */
};

/* A wholly timed path, its head, and all below it down to the next heads. Region 0 is headed by the
 * root, and no clock bounds it. */
struct region {
    uint32_t head;
    uint32_t members; /* the paths that have hooks */
    double clock_scale, wait_scale;
    double pool; /* running time, at first with the hooks' */
    double hooks_ns;
    bool is_masked; /* the hooks' time is a guess; see find_masked_time */
    double trust;   /* in the samples, from 0 to 1 */
    union {
        struct region_load load;         /* until the pools are filled */
        struct region_evidence evidence; /* until they are divided */
        struct region_claims claims;     /* until the paths are settled */
    };
};

struct member_evidence {
    double calibrated; /* the hooks' cost within its self time */
    double blur;       /* how far timestamps can put its self time off */
    double excess;     /* how far timestamps put it above its samples, beyond that */
};

/* `..._below` is with the path itself. */
struct member_claims {
    double self_below;     /* within the region */
    double taken_below;    /* by hooks and by the next heads */
    double reserved_share; /* of `self`, by measurements on this path or above */
    double sampled;        /* the part of `self` that its samples divide */
};

/* Of the path and all below it. */
struct member_totals {
    double hooks_ns, cpu_ns;
    bool is_masked;
    double decided_ns; /* by samples, and not bounded by a clock */
};

/* What is worked out for a path that has hooks. */
struct member {
    uint32_t region;
    double program_ns; /* its samples, with those of the paths that it owns */
    double hooks_ns;
    double self;      /* running time */
    double unsampled; /* the part of `self` that its samples cannot have seen */
    union {
        struct member_evidence evidence; /* until the pools are divided */
        struct member_claims claims;     /* until the paths are settled */
        struct member_totals totals;
    };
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
