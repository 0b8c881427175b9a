/* The histogram of durations, against the same durations counted again at its final scale. */
#include "runtime/record/histogram.h"
#include "tests/support/harness.h"

enum { BUCKETS = TRACE_HISTOGRAM_BUCKETS, SAMPLES = 3000 };

START_TEST(positions_and_ticks_agree)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t ticks = next_random(&seed) >> (i % 64);
        uint32_t position = trace_histogram_position(ticks);
        ck_assert(trace_histogram_ticks(position) <= ticks && ticks < trace_histogram_ticks(position + 1));
    }
}
END_TEST

START_TEST(keeps_extremes_and_proportions)
{
    uint64_t seed = (uint64_t)_i;
    uint64_t spread = 1 + next_random(&seed) % 63;
    uint64_t most_calls = _i % 2 ? 512 : 1;
    struct trace_histogram histogram = {0};
    static uint64_t ticks[SAMPLES], calls[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        ticks[i] = next_random(&seed) >> (63 - spread);
        ticks[i] >>= next_random(&seed) % spread;
        calls[i] = 1 + next_random(&seed) % most_calls;
        iflame_histogram_add(&histogram, ticks[i], calls[i], (uint32_t)next_random(&seed));
    }

    uint64_t expected[BUCKETS] = {0}, shortest = UINT64_MAX, longest = 0;
    for (int i = 0; i < SAMPLES; i++) {
        expected[(trace_histogram_position(ticks[i]) >> histogram.scale) % BUCKETS] += calls[i];
        shortest = ticks[i] < shortest ? ticks[i] : shortest;
        longest = ticks[i] > longest ? ticks[i] : longest;
    }
    ck_assert(histogram.filled && histogram.shortest == shortest && histogram.longest == longest);
    ck_assert_uint_lt((trace_histogram_position(longest) >> histogram.scale) -
                          (trace_histogram_position(shortest) >> histogram.scale),
                      BUCKETS);
    /* Exact until the counts are halved; after that each sample is rounded at random. */
    double tolerance = histogram.halvings ? 100 : 0.5;
    for (int i = 0; i < BUCKETS; i++)
        ck_assert_double_eq_tol(histogram.buckets[i], (double)expected[i] / (1 << histogram.halvings),
                                tolerance);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, positions_and_ticks_agree);
    tcase_add_loop_test(tests, keeps_extremes_and_proportions, 0, 40);
}
