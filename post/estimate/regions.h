/* The first half of estimate_shares(): how much time there is to divide in each part of a tree.
 *
 * A path whose calls were all timed has a total that is known. It is the *top* of a *region*, which reaches
 * down to the tops of the next ones, and whose paths are its *members*. So timestamps fix each region's time.
 * What is left of that after its waits and its hooks is its *running time*, which shares.c divides among the
 * members. */
#ifndef IFLAME_POST_ESTIMATE_REGIONS_H
#define IFLAME_POST_ESTIMATE_REGIONS_H

#include "post/estimate/shares.h"

#include <math.h>

/* The expected cost of the hooks weighs as much as this many samples in them. */
enum { HOOK_PRIOR_SAMPLES = 4 };

/* A thread can have millions of regions and members, so what only one step needs shares its memory with
 * that of the other steps, in a union. Each step clears its part before it starts. */

struct region_load {
    double nested_ns; /* the measured time of the regions just below it */
    double waits;
};

struct region_evidence {
    double stretches; /* how often the thread came into the region */
    struct tally program;
    double overlapped_ns; /* see path_share */
    double hook_samples_ns;
    double masked_ns; /* the part of that in which the program's own instructions are taken to have run */
    double calibrated, excess; /* the sums of its members' */
    double prior;              /* its members' self times, by timestamps alone */
    double unsampled;          /* the part of the running time that samples cannot have seen */
};

struct region_claims {
    double reserved, unreserved; /* its members' time that timed calls vouch for, and the rest */
    double left;                 /* of the running time, while whole nanoseconds are handed out */
};

/* Region 0 has the tree's root for its top, and no clock bounds it. */
struct region {
    uint32_t top;
    uint32_t members;               /* how many of them are counted */
    double clock_scale, wait_scale; /* at most 1: what makes the regions below it, and its waits, fit in it */
    double running_ns;              /* at first with the hooks' time */
    double hooks_ns;
    bool is_masked; /* the hooks' time is a guess; see find_masked_time */
    double trust;   /* in the samples, from 0 to 1 */
    union {
        struct region_load load;         /* until the running times are known */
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
    double taken_below;    /* by hooks and by the regions below */
    double reserved_share; /* of `self`, by measurements on this path or above */
    double sampled;        /* the part of `self` that its samples divide */
};

/* Of the path and all below it. */
struct member_totals {
    double hooks_ns, cpu_ns;
    bool is_masked;
    double decided_ns; /* by samples, and not bounded by a clock */
};

/* What is worked out for a counted path. */
struct member {
    uint32_t region;
    double program_ns; /* its samples, with those of the uncounted code below it */
    double hooks_ns;
    double self;      /* running time */
    double unsampled; /* the part of `self` that its samples cannot have seen */
    union {
        struct member_evidence evidence; /* until the running times are divided */
        struct member_claims claims;     /* until the paths are settled */
        struct member_totals totals;
    };
};

/* The state of one call of estimate_shares(), which merges samples with timestamps. */
struct merge {
    struct path_time *times;
    struct path_share *shares;
    size_t count;
    const struct share_settings *settings;
    struct member *members;
    struct region *regions;
    uint32_t region_count;
    double root_room_ns; /* what the other regions and its own waits leave region 0 of the thread's time */
    struct share_summary summary;
};

/* Call it after estimate_times, with zeroed members. Allocates the regions, and splits the time of each
 * into waits, hooks and running time. */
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

static inline bool is_counted(const struct merge *merge, size_t index)
{
    return merge->shares[index].counted_path == index;
}

/* A call that is still open starts a region too: its samples end about where its clock does. */
static inline bool is_top(const struct merge *merge, size_t index)
{
    const struct path_time *time = &merge->times[index];
    return is_counted(merge, index) && time->untimed_calls == 0 && (!time->incomplete || time->timed_ns > 0);
}

static inline struct region *region_of(const struct merge *merge, size_t index)
{
    return &merge->regions[merge->members[index].region];
}

#endif
