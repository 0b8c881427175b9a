#include "post/read/recorded/file/histogram.h"

/* At this scale one turn of the ring covers every duration. */
enum { LARGEST_SCALE = 10, BUCKETS = TRACE_HISTOGRAM_BUCKETS, WEIGHT_BITS = 16 };

bool histogram_range(const struct trace_histogram *histogram, uint32_t *first, uint32_t *last)
{
    if (!histogram->filled || histogram->shortest > histogram->longest || histogram->scale > LARGEST_SCALE)
        return false;
    *first = trace_histogram_position(histogram->shortest) >> histogram->scale;
    *last = trace_histogram_position(histogram->longest) >> histogram->scale;
    /* A live or killed process may have been widening the ring. */
    if (*last - *first >= BUCKETS)
        *last = *first + BUCKETS - 1;
    return true;
}

/* Buckets have only been merged and halved since, and halving rounds up. `first` is the earlier one's. */
static void subtract_buckets(struct trace_histogram *later, const struct trace_histogram *earlier,
                             uint32_t first)
{
    uint32_t taken[BUCKETS] = {0};
    for (uint32_t number = first; number < first + BUCKETS; number++)
        taken[(number >> (later->scale - earlier->scale)) % BUCKETS] += earlier->buckets[number % BUCKETS];
    uint32_t halvings = (uint32_t)(later->halvings - earlier->halvings);
    halvings = halvings < WEIGHT_BITS ? halvings : WEIGHT_BITS;
    for (int i = 0; i < BUCKETS; i++) {
        uint32_t weight = (taken[i] + (1U << halvings) - 1) >> halvings;
        later->buckets[i] = later->buckets[i] > weight ? (uint16_t)(later->buckets[i] - weight) : 0;
    }
}

bool subtract_histogram(struct trace_histogram *later, const struct trace_histogram *earlier)
{
    uint32_t earlier_first, first, last;
    if (!histogram_range(earlier, &earlier_first, &last) || !histogram_range(later, &first, &last) ||
        later->scale < earlier->scale || later->halvings < earlier->halvings)
        return earlier->filled;
    subtract_buckets(later, earlier, earlier_first);
    bool has_shortest = later->shortest < earlier->shortest;
    bool has_longest = later->longest > earlier->longest;
    while (!has_shortest && first < last && !later->buckets[first % BUCKETS])
        later->shortest = trace_histogram_ticks(++first << later->scale);
    while (!has_longest && first < last && !later->buckets[last % BUCKETS])
        later->longest = trace_histogram_ticks(last-- << later->scale) - 1;
    later->filled = has_shortest || has_longest || later->buckets[first % BUCKETS];
    return later->filled && !has_longest;
}
