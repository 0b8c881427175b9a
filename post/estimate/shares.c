#include "post/estimate/shares.h"

#include "post/estimate/regions.h"
#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

/* A call this many times the mean owes its length to real work, not to its timestamps. */
enum { USUAL_CALL_FACTOR = 16 };

/* A time is marked as sampled if samples decided this much of it. */
#define LEAST_DECIDING_SHARE 0.25

struct sample_sizes sample_sizes_of(struct tally samples)
{
    double us = samples.count > 0 ? samples.ns / 1e3 : 0;
    return (struct sample_sizes){whole_number(us), us > 0 ? whole_number(us * us / samples.count) : 0};
}

void share_add_samples(struct path_share *share, struct tally samples)
{
    tally_add(&share->program, samples);
    saturating_add_to(&share->sizes.us, sample_sizes_of(samples).us);
    saturating_add_to(&share->sizes.us_squared, sample_sizes_of(samples).us_squared);
}

double mean_sample_ns(const struct path_share *shares, size_t count, double otherwise)
{
    struct tally all = {0};
    for (size_t i = 0; i < count; i++) {
        tally_add(&all, shares[i].program);
        tally_add(&all, shares[i].hooks);
        all.ns -= shares[i].overlapped_ns;
    }
    return all.count > 0 && all.ns > 0 ? all.ns / all.count : otherwise;
}

/* Only samples tell the time of truncated calls from that of their callers. A short path has too few, and
 * would keep all that its clock has measured. So its timed calls only count as a guess, except at the top
 * level, where no other clock bounds the guesses. */
static void demote_clocks_over_truncation(struct path_time *times, size_t count, double long_path_ns)
{
    SCOPED_FREE bool *is_over_truncation = allocate(count, sizeof(*is_over_truncation));
    for (size_t i = count - 1; i > 0; i--) {
        struct path_time *time = &times[i];
        if (!is_over_truncation[i] && !time->has_truncated_callees)
            continue;
        is_over_truncation[time->parent] = true;
        if (time->parent == 0 || time->timed_calls == 0 || time->timed_ns >= long_path_ns)
            continue;
        double calls = time->timed_calls + time->untimed_calls;
        time->sampled_mean_ns = timed_estimate(time, &(struct hook_costs){0}) / calls;
        time->untimed_calls = calls;
        time->timed_calls = time->timed_ns = time->timed_wait_ns = 0;
    }
}

static void divide_running_time(const struct merge *merge)
{
    double weight = HOOK_PRIOR_SAMPLES * merge->settings->period_ns;
    for (size_t i = 0; i < merge->count; i++) {
        struct member *member = &merge->members[i];
        const struct region *region = region_of(merge, i);
        double seen = fmax(region->running_ns - region->evidence.unsampled, 0);
        member->unsampled = fmin(region->evidence.unsampled, region->running_ns) *
                            ratio(member->evidence.excess, region->evidence.excess);
        double by_samples = seen * ratio(member->program_ns, region->evidence.program.ns) + member->unsampled;
        double by_clock = region->running_ns * ratio((double)merge->times[i].self_ns, region->evidence.prior);
        member->self = region->trust * by_samples + (1 - region->trust) * by_clock;
        double expected = ratio(member->evidence.calibrated, region->evidence.calibrated);
        member->hooks_ns = region->hooks_ns * ratio(merge->shares[i].hooks.ns + weight * expected,
                                                    region->evidence.hook_samples_ns +
                                                        (region->evidence.calibrated > 0 ? weight : 0));
    }
}

static void open_claims(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++)
        merge->members[i].claims = (struct member_claims){0};
    for (uint32_t i = 0; i < merge->region_count; i++) {
        struct region *region = &merge->regions[i];
        region->claims = (struct region_claims){
            .left = round(region->running_ns + (merge->settings->raw ? region->hooks_ns : 0))};
    }
}

/* Finds how much of each estimate is needed to cover the timed calls of partly timed paths. */
static void reserve_measurements(const struct merge *merge)
{
    for (size_t i = merge->count - 1; i > 0; i--) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        struct member *parent = &merge->members[time->parent];
        member->claims.self_below += member->self;
        member->claims.taken_below += member->hooks_ns;
        parent->claims.self_below += is_top(merge, i) ? 0 : member->claims.self_below;
        parent->claims.taken_below += is_top(merge, i) ? timed_running_ns(time) : member->claims.taken_below;
    }
    for (size_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        double measured = timed_running_ns(time) -
                          time->timed_calls * costs_for(time, &merge->settings->costs).timed_inner -
                          member->claims.taken_below;
        if (!is_top(merge, i))
            member->claims.reserved_share = fmax(merge->members[time->parent].claims.reserved_share,
                                                 ratio(measured, member->claims.self_below));
        region_of(merge, i)->claims.reserved += member->self * member->claims.reserved_share;
        region_of(merge, i)->claims.unreserved += member->self * fmax(1 - member->claims.reserved_share, 0);
    }
}

static double fitted_self(const struct region *region, const struct member *member)
{
    if (region->top == 0)
        return member->self * fmax(member->claims.reserved_share, 1);
    double reserved = member->claims.reserved_share * fitting(region->claims.reserved, region->running_ns);
    double rest = fmax(1 - member->claims.reserved_share, 0);
    return member->self * (reserved + rest * fitting(region->claims.unreserved,
                                                     region->running_ns - region->claims.reserved));
}

/* Small enough that a path's three parts add up without overflow. */
static uint64_t whole_part(double ns)
{
    return whole_number(fmin(floor(ns), 0x1p62));
}

/* A region's top path comes last and takes what rounding leaves, so that its total is exact. */
static void settle_members(struct merge *merge)
{
    for (size_t i = merge->count - 1; i > 0; i--) {
        struct member *member = &merge->members[i];
        struct region *region = region_of(merge, i);
        double self = member->self = fitted_self(region, member);
        double kept = floor(self + (merge->settings->raw ? member->hooks_ns : 0));
        if (region->top)
            kept = region->top == i ? region->claims.left : fmin(kept, region->claims.left);
        region->claims.left -= kept;
        merge->shares[i].self_cpu_ns = whole_part(kept);
        member->claims.sampled = fmin(round(fmax(self - member->unsampled, 0)), kept);
        merge->shares[i].self_sampled = region->members > 1 && region->trust >= 0.5;
        merge->summary.fallback_ns += region->top != i && region->trust < 0.5 ? self : 0;
    }
}

/* Uncounted code takes a part of its counted path's time, by samples alone: timestamps know nothing of it. */
static void settle_uncounted_paths(const struct merge *merge)
{
    for (size_t i = 1; i < merge->count; i++) {
        struct path_share *share = &merge->shares[i];
        const struct member *counted = &merge->members[share->counted_path];
        double ns = share->counted_path
                        ? counted->claims.sampled * ratio(share->program.ns, counted->program_ns)
                        : share->program.ns;
        share->self_sampled_ns = whole_part(ns);
        if (is_counted(merge, i))
            continue;
        struct path_share *from = &merge->shares[share->counted_path];
        if (share->counted_path) {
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
    measure_regions(merge);
    divide_running_time(merge);
    open_claims(merge);
    reserve_measurements(merge);
    settle_members(merge);
    settle_uncounted_paths(merge);
}

static void take_samples_alone(struct merge *merge)
{
    merge->regions = allocate(merge->region_count = 1, sizeof(*merge->regions));
    merge->regions[0].wait_scale = merge->regions[0].clock_scale = 1;
    for (size_t i = 0; i < merge->count; i++) {
        struct path_share *share = &merge->shares[i];
        double own_ns = fmax(share->program.ns - share->overlapped_ns, 0);
        share->self_sampled_ns = whole_part(own_ns);
        share->self_cpu_ns = whole_part(own_ns + (merge->settings->raw ? share->hooks.ns : 0));
        share->self_sampled = is_counted(merge, i) || share->program.count > 0;
        merge->summary.hooks_ns += share->hooks.ns;
    }
}

static void scale_durations(const struct merge *merge, size_t index)
{
    struct path_time *time = &merge->times[index];
    const struct member *member = &merge->members[index];
    double own =
        timed_estimate(time, merge->settings->raw ? &(struct hook_costs){0} : &merge->settings->costs);
    double hooks = merge->settings->raw ? 0 : member->totals.hooks_ns;
    double mean = ratio(own, time->timed_calls + time->untimed_calls);
    time->durations.scale = fitting(own, member->totals.cpu_ns);
    time->durations.long_scale =
        fmax(fitting(member->totals.cpu_ns + hooks, member->totals.cpu_ns), time->durations.scale);
    time->durations.mean_ns = mean;
    time->durations.usual_ns = mean * USUAL_CALL_FACTOR;
}

static void mark_estimates(const struct merge *merge, size_t index, bool by_clock)
{
    struct path_time *time = &merge->times[index];
    const struct path_share *share = &merge->shares[index];
    bool exact_wait = !is_counted(merge, index) && time->total_ns == time->self_ns && !share->self_sampled;
    bool is_masked = merge->members[index].totals.is_masked |=
        region_of(merge, index)->is_masked && !merge->settings->raw;
    merge->members[time->parent].totals.is_masked |= is_masked;
    time->total_estimated = by_clock ? (time->incomplete && !time->cut_short) || is_masked ||
                                           region_of(merge, time->parent)->clock_scale < 1
                                     : !exact_wait && !(time->cut_short && time->total_ns == 0);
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
    member->totals.decided_ns = by_clock ? 0 : member->totals.decided_ns + decided;
    share->total_sampled = !by_clock && (share->self_sampled || member->totals.decided_ns > 0) &&
                           member->totals.decided_ns >= (double)time->total_ns * LEAST_DECIDING_SHARE;
    share->self_sampled &= decided >= (double)time->self_ns * LEAST_DECIDING_SHARE;
    merge->members[time->parent].totals.decided_ns += member->totals.decided_ns;
}

/* A thread loses the processor in proportion to its use of it, so the hooks answer for their share. */
static void settle_waits(struct merge *merge, size_t index)
{
    struct path_share *share = &merge->shares[index];
    double scale = region_of(merge, index)->wait_scale;
    double preempted = share->preempted_ns * scale;
    const struct member *member = &merge->members[index];
    double hook_share = merge->settings->raw ? 0 : ratio(member->hooks_ns, member->hooks_ns + member->self);
    double in_hooks = round(preempted * hook_share);
    share->self_blocked_ns = whole_part(share->blocked_ns * scale);
    share->self_preempted_ns = whole_part(preempted - in_hooks);
    merge->summary.hooks_preempted_ns += in_hooks;
}

static double sampled_ns(const struct path_share *share)
{
    return fmax(share->program.ns - share->overlapped_ns, 0) + share->hooks.ns;
}

static bool counts_inline(const struct merge *merge, size_t index)
{
    return merge->times[merge->shares[index].counted_path].counting != BY_HOOKS;
}

/* Code that counts inline notices that it was preempted only at its next timestamp or library call. So that
 * time is known for a region, whose paths lost the processor in proportion to their use of it. */
static void share_preemption(const struct merge *merge)
{
    struct {
        double preempted_ns, sampled_ns;
    } *sums = allocate(merge->region_count, sizeof(*sums));
    for (size_t i = 1; i < merge->count; i++)
        if (counts_inline(merge, i))
            sums[merge->members[i].region].sampled_ns += sampled_ns(&merge->shares[i]);
    for (size_t i = 1; i < merge->count; i++) {
        uint32_t region = merge->members[i].region;
        if (counts_inline(merge, i) && sums[region].sampled_ns > 0) {
            sums[region].preempted_ns += merge->shares[i].preempted_ns;
            merge->shares[i].preempted_ns = 0;
            merge->shares[i].preemption_pool = region + 1;
        }
    }
    for (size_t i = 1; i < merge->count; i++) {
        uint32_t region = merge->members[i].region;
        if (counts_inline(merge, i))
            merge->shares[merge->shares[i].counted_path].preempted_ns +=
                sums[region].preempted_ns * ratio(sampled_ns(&merge->shares[i]), sums[region].sampled_ns);
    }
    free(sums);
}

/* Library code has its part of that too, once the hooks have had theirs. */
static void pass_preemption_on(const struct merge *merge)
{
    SCOPED_FREE uint64_t *wholes = allocate(merge->count, sizeof(*wholes));
    for (size_t i = 1; i < merge->count; i++) {
        struct path_share *share = &merge->shares[i], *caller = &merge->shares[share->counted_path];
        wholes[i] = share->self_preempted_ns;
        if (is_counted(merge, i) || !share->counted_path || !counts_inline(merge, i))
            continue;
        double part = ratio((double)share->self_cpu_ns, merge->members[share->counted_path].self);
        uint64_t ns =
            least_number(whole_part((double)wholes[share->counted_path] * part), caller->self_preempted_ns);
        caller->self_preempted_ns -= ns;
        share->self_preempted_ns += ns;
    }
}

static void add_up(struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        merge->times[i].total_ns = 0;
        merge->times[i].self_estimated = false;
        merge->members[i].totals = (struct member_totals){0};
    }
    for (size_t i = merge->count - 1; i > 0; i--) {
        struct path_time *time = &merge->times[i];
        struct path_share *share = &merge->shares[i];
        struct member *member = &merge->members[i];
        time->self_ns = share->self_cpu_ns + share->self_blocked_ns + share->self_preempted_ns;
        saturating_add_to(&time->total_ns, time->self_ns);
        member->totals.cpu_ns += (double)share->self_cpu_ns;
        member->totals.hooks_ns += member->hooks_ns;
        scale_durations(merge, i);
        bool by_clock = merge->settings->timed && is_top(merge, i);
        mark_estimates(merge, i, by_clock);
        mark_sampling(merge, i, by_clock);

        saturating_add_to(&merge->times[time->parent].total_ns, time->total_ns);
        merge->members[time->parent].totals.cpu_ns += member->totals.cpu_ns;
        merge->members[time->parent].totals.hooks_ns += member->totals.hooks_ns;
    }
    merge->summary.cpu_ns =
        merge->members[0].totals.cpu_ns + (merge->settings->raw ? 0 : merge->summary.hooks_ns);
}

struct share_summary estimate_shares(struct path_time *times, struct path_share *shares, size_t count,
                                     const struct share_settings *settings)
{
    struct merge merge = {times, shares, count, settings, .members = allocate(count, sizeof(struct member))};
    demote_clocks_over_truncation(times, count, settings->long_path_ns);
    if (settings->timed)
        merge_with_timestamps(&merge);
    else
        take_samples_alone(&merge);
    share_preemption(&merge);
    for (size_t i = count - 1; i > 0; i--)
        settle_waits(&merge, i);
    pass_preemption_on(&merge);
    add_up(&merge);
    free(merge.members);
    free(merge.regions);
    return merge.summary;
}
