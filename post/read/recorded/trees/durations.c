/* Turns a node's histogram into the model's distribution of call durations. */
#include "post/read/recorded/file/histogram.h"
#include "post/read/recorded/trees/trees.h"

#include <math.h>
#include <stdlib.h>

/* Up to this scale a bucket is at most an eighth wider than its start. */
enum { LARGEST_FINE_SCALE = 1 };

struct whole_paths add_up_whole_paths(const struct thread_import *thread)
{
    if (thread->label_sets.count == 0)
        return (struct whole_paths){0};
    struct whole_paths whole = {allocate(thread->count, sizeof(uint32_t)),
                                allocate(thread->count, sizeof(struct path_time))};
    SCOPED(map_deinit) struct map children = {0};
    for (uint32_t i = 1; i < thread->count; i++) {
        const struct path *path = &thread->paths[i];
        if (!path->slot)
            continue;
        whole.of_path[i] =
            map_intern(&children, pair_key(whole.of_path[thread->times[i].parent], path->frame), i);
        add_to_whole_time(&whole.times[whole.of_path[i]], &thread->times[i],
                          (double)unpack_slot(path->slot).details.adopted, costs_to_take_out(thread->import));
    }
    return whole;
}

/* The distribution of one path's durations, while it is filled. */
struct durations {
    struct distribution *distribution;
    const struct path_time *time;
    double ns_per_tick;
    double timestamps_ns; /* what they add to each duration */
};

static void add(struct durations *durations, uint64_t ticks, double calls)
{
    double measured_ns = (double)ticks * durations->ns_per_tick - durations->timestamps_ns;
    distribution_add(&durations->distribution, estimate_duration(durations->time, measured_ns), calls);
}

static void add_histogram(struct durations *durations, const struct trace_histogram *histogram, double calls)
{
    uint32_t first, last;
    if (!histogram_range(histogram, &first, &last))
        return;
    double weight = 0;
    for (uint32_t i = first; i <= last; i++)
        weight += histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS];
    if (weight == 0)
        return;
    add(durations, histogram->shortest, 0);
    add(durations, histogram->longest, 0);
    for (uint32_t i = first; i <= last; i++) {
        if (!histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS])
            continue;
        double share = calls * histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS] / weight;
        double low =
            (double)greatest_number(trace_histogram_ticks(i << histogram->scale), histogram->shortest);
        double high = quick_fmin((double)trace_histogram_ticks((i + 1) << histogram->scale) - 1,
                                 (double)histogram->longest);
        /* One call of the last bucket is known exactly. */
        double exact = i == last ? quick_fmin(share, 1) : 0;
        if (share > exact)
            add(durations, whole_number(quick_fmin(sqrt(low * high), high)), share - exact);
        if (exact > 0)
            add(durations, histogram->longest, exact);
    }
}

void record_durations(const struct thread_import *thread, uint32_t path, const struct slot *slot,
                      const struct whole_paths *whole, struct measures *measures)
{
    const struct trace_file *trace = &thread->import->trace;
    const struct trace_histogram *histogram = &slot->details.histogram;
    const struct path_time *own = &thread->times[path];
    bool is_split = histogram->split && whole->of_path;
    const struct path_time *time = is_split ? &whole->times[whole->of_path[path]] : own;
    bool shares_time = is_split && time->timed_calls > 1; /* with other calls, under other labels */
    double adopted = (double)slot->details.adopted;
    double calls = own->timed_calls + own->untimed_calls + (is_split ? adopted : fmax(adopted, 0));
    if (slot->longest_unknown && (calls > 1 || shares_time))
        measures->marks |= MARK_LONGEST_ESTIMATED;
    if (calls > 1 && histogram->scale > LARGEST_FINE_SCALE)
        measures->marks |= MARK_COARSE_DURATIONS;

    struct durations durations = {NULL, time, ns_per_tick(trace),
                                  costs_for(own, costs_to_take_out(thread->import)).timed_inner};
    uint64_t running = running_ticks(trace, thread->entry, slot);
    if (calls == 1 && !shares_time) {
        distribution_add(&durations.distribution, time->total_ns, 1);
    } else if (calls >= 1) {
        add_histogram(&durations, histogram, calls - (running > 0));
        if (running > 0)
            add(&durations, running, 1);
    }
    if (measures->durations) {
        distribution_merge(&measures->durations, durations.distribution);
        free(durations.distribution);
    } else {
        measures->durations = durations.distribution;
    }
    uint64_t sighted_ns = ticks_to_ns(trace, thread->paths[path].sighted_ticks);
    if (sighted_ns && measures->durations)
        distribution_add(&measures->durations, least_number(sighted_ns, time->total_ns), 0);
}
