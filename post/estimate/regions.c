#include "post/estimate/regions.h"

#include "post/support/memory.h"

enum {
    /* With this many samples in a region, they and the timed calls count equally. */
    EVEN_SAMPLES = 2,
    SMALL_REGION_SAMPLES = 16,
};

/* So that the hooks' cost elsewhere in the thread does not wipe out a region that has no samples. */
#define MOST_ASSUMED_HOOK_SHARE 0.9

/* Nothing of a difference that is within its noise, and nearly all of one that is far beyond. */
static double beyond_noise(double difference, double noise)
{
    return difference > noise ? difference - noise * noise / difference : 0;
}

static void find_regions(struct merge *merge)
{
    merge->region_count = 1;
    for (size_t i = 1; i < merge->count; i++)
        merge->members[i].region =
            is_top(merge, i) ? merge->region_count++ : merge->members[merge->times[i].parent].region;
    merge->regions = allocate(merge->region_count, sizeof(*merge->regions));
    for (uint32_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct region *region = region_of(merge, i);
        region->load.waits += merge->shares[i].blocked_ns + merge->shares[i].preempted_ns;
        if (!is_top(merge, i))
            continue;
        region->top = i;
        region_of(merge, time->parent)->load.nested_ns += round(time->timed_ns);
    }
}

/* Clocks nest exactly, but a wait that began inside a hook can be on the wrong side of a timestamp. So
 * waits give way first. */
static void find_running_times(struct merge *merge)
{
    struct region *root = &merge->regions[0];
    double thread_ns = merge->settings->thread_ns > 0 ? merge->settings->thread_ns : INFINITY;
    merge->root_room_ns = thread_ns - root->load.nested_ns - root->load.waits;
    root->clock_scale = root->wait_scale = 1;
    for (uint32_t i = 1; i < merge->region_count; i++) {
        struct region *region = &merge->regions[i];
        const struct path_time *top = &merge->times[region->top];
        double clock = floor(round(top->timed_ns) * region_of(merge, top->parent)->clock_scale);
        double room = fmax(clock - region->load.nested_ns, 0);
        region->clock_scale = fitting(region->load.nested_ns, clock);
        region->wait_scale = fitting(region->load.waits, room);
        region->running_ns = fmax(room - region->load.waits, 0);
    }
}

static void count_stretches(const struct merge *merge)
{
    for (uint32_t i = 0; i < merge->region_count; i++)
        merge->regions[i].evidence = (struct region_evidence){0};
    for (uint32_t i = 1; i < merge->region_count; i++) {
        const struct path_time *top = &merge->times[merge->regions[i].top];
        merge->regions[i].evidence.stretches += top->timed_calls + 1;
        region_of(merge, top->parent)->evidence.stretches += top->timed_calls;
    }
}

static void gather_members(const struct merge *merge)
{
    const struct hook_costs *costs = &merge->settings->costs;
    for (size_t i = 1; i < merge->count; i++) {
        const struct path_time *time = &merge->times[i];
        struct member *member = &merge->members[i];
        struct member *parent = &merge->members[time->parent];
        const struct hook_costs own = costs_for(time, costs);
        double inside = time->timed_calls * own.timed_inner + time->detour_calls * own.detour;
        double blur = (time->timed_calls + time->untimed_calls) * own.timed;
        member->evidence.calibrated += inside;
        parent->evidence.calibrated += fmax(hook_cost_of(time, costs) - inside, 0);
        member->evidence.blur += blur;
        parent->evidence.blur += blur;
        const struct path_share *share = &merge->shares[i];
        if (share->counted_path) {
            merge->members[share->counted_path].program_ns += share->program.ns;
            region_of(merge, share->counted_path)->evidence.overlapped_ns += share->overlapped_ns;
            region_of(merge, share->counted_path)->evidence.program.count += share->program.count;
        }
    }
}

static void gather_regions(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        struct member *member = &merge->members[i];
        struct region *region = region_of(merge, i);
        double prior = (double)merge->times[i].self_ns;
        member->evidence.excess = beyond_noise(prior - member->program_ns, member->evidence.blur);
        region->members += is_counted(merge, i);
        region->evidence.program.ns += member->program_ns;
        region->evidence.hook_samples_ns += merge->shares[i].hooks.ns;
        region->evidence.calibrated += member->evidence.calibrated;
        region->evidence.prior += prior;
        region->evidence.excess += member->evidence.excess;
    }
}

/* In a tight loop of short calls, nearly all samples can fall on the instructions that count, although those
 * add far less. Beyond their calibrated cost, they are believed to take no more than the program itself. */
static void find_masked_time(struct region *region, double period)
{
    struct region_evidence *evidence = &region->evidence;
    double counting_ns = evidence->overlapped_ns / OVERLAPPED_SHARE;
    double own_ns = fmax(evidence->program.ns - evidence->overlapped_ns, 0);
    evidence->masked_ns = fmax(counting_ns - fmax(evidence->calibrated, (counting_ns + own_ns) / 2), 0);
    region->is_masked = evidence->masked_ns > SMALL_REGION_SAMPLES * period;
}

static double sampled_hooks_ns(const struct region *region)
{
    return fmax(region->evidence.hook_samples_ns - region->evidence.masked_ns, 0);
}

/* How many times their calibrated cost the hooks took in the regions up to a size, starting from a guess. */
static double hook_factor(const struct merge *merge, double largest_ns, double guess)
{
    double sampled = HOOK_PRIOR_SAMPLES * merge->settings->period_ns;
    double calibrated = sampled / guess;
    for (uint32_t i = 0; i < merge->region_count; i++) {
        if (merge->regions[i].running_ns <= largest_ns) {
            sampled += sampled_hooks_ns(&merge->regions[i]);
            calibrated += merge->regions[i].evidence.calibrated;
        }
    }
    return sampled / calibrated;
}

static double sampled_program_ns(const struct region *region)
{
    return fmax(region->evidence.program.ns - region->evidence.overlapped_ns, 0) + region->evidence.masked_ns;
}

/* A shortfall of samples is believed as far as it exceeds chance, and timestamps explain half of it. Samples
 * come at even intervals, so each stretch adds at most a quarter to the variance of their number. */
static double unsampled_time(const struct region *region, double period)
{
    double shortfall = region->running_ns - sampled_program_ns(region) - sampled_hooks_ns(region);
    double deviation = sqrt(fmin(region->running_ns / period, region->evidence.stretches / 4)) * period;
    return fmin(beyond_noise(shortfall, 2 * deviation), 2 * region->evidence.excess);
}

static double hook_time(const struct region *region, double factor, double period)
{
    double seen = region->running_ns - region->evidence.unsampled;
    double samples = sampled_hooks_ns(region) + sampled_program_ns(region);
    if (region->evidence.calibrated <= 0)
        return seen * ratio(sampled_hooks_ns(region), samples);
    double most = fmin(fmax(region->evidence.calibrated, seen * MOST_ASSUMED_HOOK_SHARE), seen);
    double expected_share = ratio(fmin(region->evidence.calibrated * factor, most), seen);
    double weight = HOOK_PRIOR_SAMPLES * period;
    double share = expected_share * (sampled_hooks_ns(region) + weight) / (samples * expected_share + weight);
    /* Among many folded or truncated paths, hooks can take a hundred times their calibrated cost. */
    return seen * fmax(share, ratio(sampled_hooks_ns(region) - weight, samples));
}

static double trust_in(double samples)
{
    return samples * samples / (samples * samples + EVEN_SAMPLES * EVEN_SAMPLES);
}

/* With no clock around them, calls take what their samples and timed calls say. One stalled call can stand
 * for thousands, so timed calls are believed only as far as the thread had the time. */
static void take_out_root_hooks(const struct merge *merge, double factor, double period)
{
    struct region *root = &merge->regions[0];
    double weight = HOOK_PRIOR_SAMPLES * period;
    root->hooks_ns = root->evidence.calibrated * (sampled_hooks_ns(root) + weight) /
                     (root->evidence.calibrated + weight / factor);
    if (root->evidence.calibrated <= 0)
        root->hooks_ns = sampled_hooks_ns(root);
    double sampled = sampled_program_ns(root);
    double room = fmax(merge->root_room_ns - root->hooks_ns, sampled);
    root->evidence.unsampled = fmin(root->evidence.excess, room - sampled);
    root->running_ns = root->trust * (sampled + root->evidence.unsampled) +
                       (1 - root->trust) * fmin(root->evidence.prior, room);
}

static void take_out_hooks(struct merge *merge)
{
    double period = merge->settings->period_ns;
    /* Only small regions depend on the factor, and their hooks run with colder caches than the others'. */
    double factor = hook_factor(merge, SMALL_REGION_SAMPLES * period, hook_factor(merge, INFINITY, 1));
    for (uint32_t i = 0; i < merge->region_count; i++) {
        struct region *region = &merge->regions[i];
        region->trust = trust_in(region->evidence.program.count);
        if (i == 0) {
            take_out_root_hooks(merge, factor, period);
        } else {
            region->evidence.unsampled = unsampled_time(region, period);
            region->hooks_ns = hook_time(region, factor, period);
            region->running_ns = fmax(region->running_ns - region->hooks_ns, 0);
        }
        merge->summary.hooks_ns += region->hooks_ns;
    }
}

void measure_regions(struct merge *merge)
{
    find_regions(merge);
    find_running_times(merge);
    count_stretches(merge);
    gather_members(merge);
    gather_regions(merge);
    for (uint32_t i = 0; i < merge->region_count; i++)
        find_masked_time(&merge->regions[i], merge->settings->period_ns);
    take_out_hooks(merge);
}
