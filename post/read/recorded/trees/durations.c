#include "post/read/recorded/trees/durations.h"

#include <math.h>

/* At this scale one turn of the ring covers every duration. */
enum { LARGEST_SCALE = 10 };

/* Up to this one a bucket is at most an eighth wider than its start. */
enum { LARGEST_FINE_SCALE = 1 };

/* fmin and fmax are calls, and these run for every bucket of every path. */
static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* The histogram does not say which calls waited. Those that are longer than the mean did, if any. */
static double scaled(const struct path_time *time, double ns)
{
    const struct duration_scaling *scaling = &time->durations;
    double running = greater(ns - time->timed_wait_ns, lesser(ns, scaling->mean_ns));
    double usual = lesser(running, scaling->usual_ns);
    return usual * scaling->scale + (running - usual) * scaling->long_scale + (ns - running);
}

static void add(struct distribution **durations, const struct duration_source *source, uint64_t ticks,
                double calls)
{
    double measured_ns = (double)ticks * source->ns_per_tick - source->timed_inner_ns;
    uint64_t ns = whole_number(scaled(source->time, measured_ns));
    distribution_add(durations, ns < source->time->total_ns ? ns : source->time->total_ns, calls);
}

static void add_histogram(struct distribution **durations, const struct duration_source *source, double calls)
{
    const struct trace_histogram *histogram = source->histogram;
    if (!histogram->filled || histogram->shortest > histogram->longest || histogram->scale > LARGEST_SCALE)
        return;
    uint32_t lowest = trace_histogram_position(histogram->shortest);
    uint32_t highest = trace_histogram_position(histogram->longest);
    uint32_t first = lowest >> histogram->scale;
    uint32_t last = highest >> histogram->scale;
    /* A live or killed process may have been widening the ring. */
    if (last - first >= TRACE_HISTOGRAM_BUCKETS)
        last = first + TRACE_HISTOGRAM_BUCKETS - 1;

    double weight = 0;
    for (uint32_t i = first; i <= last; i++)
        weight += histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS];
    if (weight == 0)
        return;
    add(durations, source, histogram->shortest, 0);
    add(durations, source, histogram->longest, 0);
    for (uint32_t i = first; i <= last; i++) {
        if (!histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS])
            continue;
        double share = calls * histogram->buckets[i % TRACE_HISTOGRAM_BUCKETS] / weight;
        double low =
            greater((double)trace_histogram_ticks(i << histogram->scale), (double)histogram->shortest);
        double high = lesser((double)trace_histogram_ticks((i + 1) << histogram->scale) - 1,
                             (double)histogram->longest);
        /* One call of the last bucket is known exactly. */
        double exact = i == last ? lesser(share, 1) : 0;
        if (share > exact)
            add(durations, source, whole_number(lesser(sqrt(low * high), high)), share - exact);
        if (exact > 0)
            add(durations, source, histogram->longest, exact);
    }
}

bool trace_durations_are_coarse(const struct duration_source *source)
{
    return source->calls > 1 && source->histogram->scale > LARGEST_FINE_SCALE;
}

struct distribution *trace_durations(const struct duration_source *source)
{
    struct distribution *durations = NULL;
    if (source->calls == 1 && !source->shares_time) {
        distribution_add(&durations, source->time->total_ns, 1);
    } else if (source->calls >= 1) {
        add_histogram(&durations, source, source->calls - (source->running_ticks > 0));
        if (source->running_ticks > 0)
            add(&durations, source, source->running_ticks, 1);
    }
    return durations;
}
