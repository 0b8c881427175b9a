#include "runtime/record/histogram.h"

enum { BUCKETS = TRACE_HISTOGRAM_BUCKETS, MOST_HALVINGS = 32 };

/* Rounds up, so that a bucket in use stays so. */
void iflame_histogram_halve(struct trace_histogram *histogram)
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
            iflame_histogram_halve(histogram);
    uint16_t merged[BUCKETS] = {0};
    uint32_t first = iflame_histogram_bucket(histogram, histogram->shortest);
    for (uint32_t number = first; number < first + BUCKETS; number++)
        merged[number / 2 % BUCKETS] += histogram->buckets[number % BUCKETS];
    for (int i = 0; i < BUCKETS; i++)
        histogram->buckets[i] = merged[i];
    histogram->scale++;
}

void iflame_histogram_widen(struct trace_histogram *histogram, uint64_t ticks)
{
    uint64_t shortest = ticks < histogram->shortest || !histogram->filled ? ticks : histogram->shortest;
    uint64_t longest = ticks > histogram->longest ? ticks : histogram->longest;
    while (iflame_histogram_bucket(histogram, longest) - iflame_histogram_bucket(histogram, shortest) >=
           BUCKETS)
        merge_neighbours(histogram);
    histogram->shortest = shortest;
    histogram->longest = longest;
    histogram->filled = 1;
}
