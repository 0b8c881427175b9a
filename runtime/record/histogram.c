#include "runtime/record/histogram.h"

enum { BUCKETS = TRACE_HISTOGRAM_BUCKETS, MOST_HALVINGS = 32 };

static uint32_t bucket_number(const struct trace_histogram *histogram, uint64_t ticks)
{
    return trace_histogram_position(ticks) >> histogram->scale;
}

/* Rounds up, so that a bucket in use stays so. */
static void halve_counts(struct trace_histogram *histogram)
{
    for (int i = 0; i < BUCKETS; i++)
        histogram->buckets[i] = (uint16_t)((histogram->buckets[i] + 1) / 2);
    if (histogram->halvings < MOST_HALVINGS)
        histogram->halvings++;
}

static void merge_neighbours(struct trace_histogram *histogram)
{
    for (int i = 0; i < BUCKETS; i++)
        if (histogram->buckets[i] >= UINT16_MAX / 2)
            halve_counts(histogram);
    uint16_t merged[BUCKETS] = {0};
    uint32_t first = bucket_number(histogram, histogram->shortest);
    for (uint32_t number = first; number < first + BUCKETS; number++)
        merged[number / 2 % BUCKETS] += histogram->buckets[number % BUCKETS];
    for (int i = 0; i < BUCKETS; i++)
        histogram->buckets[i] = merged[i];
    histogram->scale++;
}

static void widen(struct trace_histogram *histogram, uint64_t ticks)
{
    uint64_t shortest = ticks < histogram->shortest || !histogram->filled ? ticks : histogram->shortest;
    uint64_t longest = ticks > histogram->longest ? ticks : histogram->longest;
    while (bucket_number(histogram, longest) - bucket_number(histogram, shortest) >= BUCKETS)
        merge_neighbours(histogram);
    histogram->shortest = shortest;
    histogram->longest = longest;
    histogram->filled = 1;
}

void iflame_histogram_add(struct trace_histogram *histogram, uint64_t ticks, uint64_t calls, uint32_t noise)
{
    if (ticks < histogram->shortest || ticks > histogram->longest || !histogram->filled)
        widen(histogram, ticks);
    uint16_t *bucket = &histogram->buckets[bucket_number(histogram, ticks) % BUCKETS];
    for (;;) {
        uint64_t fraction = noise & ((UINT64_C(1) << histogram->halvings) - 1);
        uint64_t count = *bucket + ((calls + fraction) >> histogram->halvings);
        if (count <= UINT16_MAX) {
            *bucket = (uint16_t)count;
            return;
        }
        halve_counts(histogram);
    }
}
