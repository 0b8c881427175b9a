#include "post/read/trace_shares.h"

#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The expected cost of the hooks weighs as much as this many samples in them. */
    HOOK_PRIOR_SAMPLES = 4,
    /* With this many samples in a region, they and the timed calls count equally. */
    EVEN_SAMPLES = 2,
    SMALL_REGION_SAMPLES = 16,
    /* A call this many times the mean owes its length to real work, not to its timestamps. */
    USUAL_CALL_FACTOR = 16,
};

/* So that the hooks' cost elsewhere in the thread does not wipe out a region that has no samples. */
#define MOST_ASSUMED_HOOK_SHARE 0.9

/* A time is marked as sampled if samples decided this much of it. */
#define LEAST_DECIDING_SHARE 0.25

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

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* The factor, at most 1, that makes `wanted` fit in `room`. */
static double fitting(double wanted, double room)
{
    return wanted > room ? fmax(ratio(room, wanted), 0) : 1;
}

/* Nothing of a difference that is within its noise, and nearly all of one that is far beyond. */
static double beyond_noise(double difference, double noise)
{
    return difference > noise ? difference - noise * noise / difference : 0;
}

static bool has_hooks(const struct merge *merge, size_t index)
{
    return merge->shares[index].owner == index;
}

/* A call that is still open heads a region too: its samples end about where its clock does. */
static bool is_head(const struct merge *merge, size_t index)
{
    const struct path_time *time = &merge->times[index];
    return has_hooks(merge, index) && time->untimed_calls == 0 && (!time->incomplete || time->timed_ns > 0);
}

static struct region *region_of(const struct merge *merge, size_t index)
{
    return &merge->regions[merge->members[index].region];
}

static void find_regions(struct merge *merge)
{
    merge->region_count = 1;
    for (size_t i = 1; i < merge->count; i++)
        merge->members[i].region =
            is_head(merge, i) ? merge->region_count++ : merge->members[merge->times[i].parent].region;
    merge->regions = allocate(merge->region_count, sizeof(*merge->regions));
    for (uint32_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct region *region = region_of(merge, i);
        region->waits += merge->shares[i].blocked_ns + merge->shares[i].preempted_ns;
        if (!is_head(merge, i))
            continue;
        region->head = i;
        region->stretches += time->timed_calls + 1;
        region_of(merge, time->parent)->stretches += time->timed_calls;
        region_of(merge, time->parent)->inner_clocks += round(time->timed_ns);
    }
}

/* Clocks nest exactly, but a wait that began inside a hook can be on the wrong side of a timestamp. So
 * waits give way first. */
static void fill_pools(const struct merge *merge)
{
    merge->regions[0].clock_scale = merge->regions[0].wait_scale = 1;
    for (uint32_t i = 1; i < merge->region_count; i++) {
        struct region *region = &merge->regions[i];
        const struct path_time *head = &merge->times[region->head];
        double clock = floor(round(head->timed_ns) * region_of(merge, head->parent)->clock_scale);
        double room = fmax(clock - region->inner_clocks, 0);
        region->clock_scale = fitting(region->inner_clocks, clock);
        region->wait_scale = fitting(region->waits, room);
        region->pool = fmax(room - region->waits, 0);
    }
}

static void gather_members(const struct merge *merge)
{
    const struct hook_costs *costs = &merge->settings->costs;
    for (size_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        struct member *parent = &merge->members[time->parent];
        double inside = time->timed_calls * costs->timed_inner + time->detour_calls * costs->detour;
        double blur = (time->timed_calls + time->untimed_calls) * costs->timed;
        member->calibrated += inside;
        parent->calibrated += fmax(hook_cost_of(time, costs) - inside, 0);
        member->blur += blur;
        parent->blur += blur;
        if (merge->shares[i].owner)
            tally_add(&merge->members[merge->shares[i].owner].program, merge->shares[i].program);
    }
}

static void gather_regions(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        struct member *member = &merge->members[i];
        struct region *region = region_of(merge, i);
        double prior = (double)merge->times[i].self_ns;
        member->excess = beyond_noise(prior - member->program.ns, member->blur);
        region->members += has_hooks(merge, i);
        tally_add(&region->program, member->program);
        tally_add(&region->hooks, merge->shares[i].hooks);
        region->calibrated += member->calibrated;
        region->prior += prior;
        region->excess += member->excess;
    }
}

/* How many times their calibrated cost the hooks took in the regions up to a size, starting from a guess. */
static double hook_factor(const struct merge *merge, double largest_pool, double guess)
{
    double sampled = HOOK_PRIOR_SAMPLES * merge->settings->period_ns;
    double calibrated = sampled / guess;
    for (uint32_t i = 0; i < merge->region_count; i++) {
        if (merge->regions[i].pool <= largest_pool) {
            sampled += merge->regions[i].hooks.ns;
            calibrated += merge->regions[i].calibrated;
        }
    }
    return sampled / calibrated;
}

/* A shortfall of samples is believed as far as it exceeds chance, and timestamps explain half of it. Samples
 * come at even intervals, so each stretch adds at most a quarter to the variance of their number. */
static double unsampled_time(const struct region *region, double period)
{
    double shortfall = region->pool - region->program.ns - region->hooks.ns;
    double deviation = sqrt(fmin(region->pool / period, region->stretches / 4)) * period;
    return fmin(beyond_noise(shortfall, 2 * deviation), 2 * region->excess);
}

static double hook_time(const struct region *region, double factor, double period)
{
    double seen = region->pool - region->unsampled;
    double samples = region->hooks.ns + region->program.ns;
    if (region->calibrated <= 0)
        return seen * ratio(region->hooks.ns, samples);
    double most = fmin(fmax(region->calibrated, seen * MOST_ASSUMED_HOOK_SHARE), seen);
    double expected_share = ratio(fmin(region->calibrated * factor, most), seen);
    double weight = HOOK_PRIOR_SAMPLES * period;
    return seen * expected_share * (region->hooks.ns + weight) / (samples * expected_share + weight);
}

static double trust_in(double samples)
{
    return samples * samples / (samples * samples + EVEN_SAMPLES * EVEN_SAMPLES);
}

/* With no clock around them, calls take what their samples and timed calls say. */
static void split_root_pool(struct region *root, double factor, double period)
{
    double weight = HOOK_PRIOR_SAMPLES * period;
    root->hooks_ns = root->calibrated * (root->hooks.ns + weight) / (root->calibrated + weight / factor);
    if (root->calibrated <= 0)
        root->hooks_ns = root->hooks.ns;
    root->unsampled = root->excess;
    root->pool = root->trust * (root->program.ns + root->excess) + (1 - root->trust) * root->prior;
}

static void split_pools(struct merge *merge)
{
    double period = merge->settings->period_ns;
    /* Only small regions depend on the factor, and their hooks run with colder caches than the others'. */
    double factor = hook_factor(merge, SMALL_REGION_SAMPLES * period, hook_factor(merge, INFINITY, 1));
    for (uint32_t i = 0; i < merge->region_count; i++) {
        struct region *region = &merge->regions[i];
        region->trust = trust_in(region->program.count);
        if (i == 0) {
            split_root_pool(region, factor, period);
        } else {
            region->unsampled = unsampled_time(region, period);
            region->hooks_ns = hook_time(region, factor, period);
            region->pool = fmax(region->pool - region->hooks_ns, 0);
        }
        region->left = round(region->pool + (merge->settings->raw ? region->hooks_ns : 0));
        merge->summary.hooks_ns += region->hooks_ns;
    }
}

static double unsampled_part(const struct region *region, const struct member *member)
{
    return fmin(region->unsampled, region->pool) * ratio(member->excess, region->excess);
}

static void divide_pools(const struct merge *merge)
{
    double weight = HOOK_PRIOR_SAMPLES * merge->settings->period_ns;
    for (size_t i = 0; i < merge->count; i++) {
        struct member *member = &merge->members[i];
        const struct region *region = region_of(merge, i);
        double seen = fmax(region->pool - region->unsampled, 0);
        double by_samples =
            seen * ratio(member->program.ns, region->program.ns) + unsampled_part(region, member);
        double by_clock = region->pool * ratio((double)merge->times[i].self_ns, region->prior);
        member->self = region->trust * by_samples + (1 - region->trust) * by_clock;
        member->hooks_ns =
            region->hooks_ns *
            (merge->shares[i].hooks.ns + weight * ratio(member->calibrated, region->calibrated)) /
            (region->hooks.ns + weight);
    }
}

/* Finds how much of each estimate is needed to cover the timed calls of partly timed paths. */
static void reserve_measurements(const struct merge *merge)
{
    for (size_t i = merge->count - 1; i > 0; i--) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        struct member *parent = &merge->members[time->parent];
        member->self_below += member->self;
        member->taken_below += member->hooks_ns;
        parent->self_below += is_head(merge, i) ? 0 : member->self_below;
        parent->taken_below += is_head(merge, i) ? timed_running_ns(time) : member->taken_below;
    }
    for (size_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        double measured = timed_running_ns(time) - time->timed_calls * merge->settings->costs.timed_inner -
                          member->taken_below;
        if (!is_head(merge, i))
            member->reserved_share =
                fmax(merge->members[time->parent].reserved_share, ratio(measured, member->self_below));
        region_of(merge, i)->reserved += member->self * member->reserved_share;
        region_of(merge, i)->unreserved += member->self * fmax(1 - member->reserved_share, 0);
    }
}

static double fitted_self(const struct region *region, const struct member *member)
{
    if (region->head == 0)
        return member->self * fmax(member->reserved_share, 1);
    double reserved = member->reserved_share * fitting(region->reserved, region->pool);
    double rest = fmax(1 - member->reserved_share, 0);
    return member->self * (reserved + rest * fitting(region->unreserved, region->pool - region->reserved));
}

/* Small enough that a path's three parts add up without overflow. */
static uint64_t whole_part(double ns)
{
    return whole_number(fmin(floor(ns), 0x1p62));
}

/* A head comes last and takes what rounding leaves, so that its total is exact. */
static void settle_members(struct merge *merge)
{
    for (size_t i = merge->count - 1; i > 0; i--) {
        struct member *member = &merge->members[i];
        struct region *region = region_of(merge, i);
        double self = fitted_self(region, member);
        double kept = floor(self + (merge->settings->raw ? member->hooks_ns : 0));
        if (region->head)
            kept = region->head == i ? region->left : fmin(kept, region->left);
        region->left -= kept;
        merge->shares[i].self_cpu_ns = whole_part(kept);
        member->unsampled = unsampled_part(region, member);
        member->sampled = fmin(round(fmax(self - member->unsampled, 0)), kept);
        merge->shares[i].self_sampled = region->members > 1 && region->trust >= 0.5;
        merge->summary.fallback_ns += region->head != i && region->trust < 0.5 ? self : 0;
    }
}

/* Code without hooks takes a part of its owner's time, by samples alone: timestamps know nothing of it. */
static void settle_owned_paths(const struct merge *merge)
{
    for (size_t i = 1; i < merge->count; i++) {
        struct path_share *share = &merge->shares[i];
        const struct member *owner = &merge->members[share->owner];
        double ns =
            share->owner ? owner->sampled * ratio(share->program.ns, owner->program.ns) : share->program.ns;
        share->self_sampled_ns = whole_part(ns);
        if (has_hooks(merge, i))
            continue;
        struct path_share *from = &merge->shares[share->owner];
        if (share->owner) {
            if (share->self_sampled_ns > from->self_cpu_ns)
                share->self_sampled_ns = from->self_cpu_ns;
            from->self_cpu_ns -= share->self_sampled_ns;
            from->self_sampled |= share->self_sampled_ns > 0;
        }
        share->self_cpu_ns = share->self_sampled_ns;
        share->self_sampled = share->program.count > 0;
    }
}

static void merge_with_timestamps(struct merge *merge)
{
    estimate_times(merge->times, merge->count, &merge->settings->costs);
    find_regions(merge);
    fill_pools(merge);
    gather_members(merge);
    gather_regions(merge);
    split_pools(merge);
    divide_pools(merge);
    reserve_measurements(merge);
    settle_members(merge);
    settle_owned_paths(merge);
}

static void take_samples_alone(struct merge *merge)
{
    merge->regions = allocate(1, sizeof(*merge->regions));
    merge->regions[0].wait_scale = merge->regions[0].clock_scale = 1;
    for (size_t i = 0; i < merge->count; i++) {
        struct path_share *share = &merge->shares[i];
        share->self_sampled_ns = whole_part(share->program.ns);
        share->self_cpu_ns = whole_part(share->program.ns + (merge->settings->raw ? share->hooks.ns : 0));
        share->self_sampled = has_hooks(merge, i) || share->program.count > 0;
        merge->summary.hooks_ns += share->hooks.ns;
    }
}

static void scale_durations(const struct merge *merge, size_t index)
{
    struct path_time *time = &merge->times[index];
    const struct member *member = &merge->members[index];
    double own =
        timed_estimate(time, merge->settings->raw ? &(struct hook_costs){0} : &merge->settings->costs);
    double hooks = merge->settings->raw ? 0 : member->hooks_below;
    double mean = ratio(own, time->timed_calls + time->untimed_calls);
    time->durations.scale = fitting(own, member->cpu_below);
    time->durations.long_scale =
        fmax(fitting(member->cpu_below + hooks, member->cpu_below), time->durations.scale);
    time->durations.mean_ns = mean;
    time->durations.usual_ns = mean * USUAL_CALL_FACTOR;
}

static void mark_estimates(const struct merge *merge, size_t index, bool by_clock)
{
    struct path_time *time = &merge->times[index];
    const struct path_share *share = &merge->shares[index];
    bool exact_wait = !has_hooks(merge, index) && time->total_ns == time->self_ns && !share->self_sampled;
    time->total_estimated =
        by_clock ? time->incomplete || region_of(merge, time->parent)->clock_scale < 1 : !exact_wait;
    time->self_estimated |= time->total_estimated || share->self_sampled;
    merge->times[time->parent].self_estimated |= time->total_estimated;
}

/* Samples do not decide the time of a path that mostly waits, runs in the kernel, or calls what is timed. */
static void mark_sampling(const struct merge *merge, size_t index, bool by_clock)
{
    const struct path_time *time = &merge->times[index];
    struct path_share *share = &merge->shares[index];
    struct member *member = &merge->members[index];
    double decided = share->self_sampled ? fmax((double)share->self_cpu_ns - member->unsampled, 0) : 0;
    member->decided_below = by_clock ? 0 : member->decided_below + decided;
    share->total_sampled = !by_clock && (share->self_sampled || member->decided_below > 0) &&
                           member->decided_below >= (double)time->total_ns * LEAST_DECIDING_SHARE;
    share->self_sampled &= decided >= (double)time->self_ns * LEAST_DECIDING_SHARE;
    merge->members[time->parent].decided_below += member->decided_below;
}

static void add_up(struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        merge->times[i].total_ns = 0;
        merge->times[i].self_estimated = false;
    }
    for (size_t i = merge->count - 1; i > 0; i--) {
        struct path_time *time = &merge->times[i];
        struct path_share *share = &merge->shares[i];
        struct member *member = &merge->members[i];
        share->self_blocked_ns = whole_part(share->blocked_ns * region_of(merge, i)->wait_scale);
        share->self_preempted_ns = whole_part(share->preempted_ns * region_of(merge, i)->wait_scale);
        time->self_ns = share->self_cpu_ns + share->self_blocked_ns + share->self_preempted_ns;
        time->total_ns = saturating_add(time->total_ns, time->self_ns);
        member->cpu_below += (double)share->self_cpu_ns;
        member->hooks_below += member->hooks_ns;
        scale_durations(merge, i);
        bool by_clock = merge->settings->timed && is_head(merge, i);
        mark_estimates(merge, i, by_clock);
        mark_sampling(merge, i, by_clock);

        uint64_t *parent_total = &merge->times[time->parent].total_ns;
        *parent_total = saturating_add(*parent_total, time->total_ns);
        merge->members[time->parent].cpu_below += member->cpu_below;
        merge->members[time->parent].hooks_below += member->hooks_below;
    }
    merge->summary.cpu_ns =
        merge->members[0].cpu_below + (merge->settings->raw ? 0 : merge->summary.hooks_ns);
}

struct share_summary estimate_shares(struct path_time *times, struct path_share *shares, size_t count,
                                     const struct share_settings *settings)
{
    struct merge merge = {times, shares, count, settings, .members = allocate(count, sizeof(struct member))};
    if (settings->timed)
        merge_with_timestamps(&merge);
    else
        take_samples_alone(&merge);
    add_up(&merge);
    free(merge.members);
    free(merge.regions);
    return merge.summary;
}
