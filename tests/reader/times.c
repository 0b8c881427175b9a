/* The time estimator, on worked examples and on seeded random trees. */
#include "post/estimate/times.h"
#include "tests/support/harness.h"

enum { PATHS = 60, TREES = 2000 };

static const struct hook_costs costs = {.counted = 3, .timed = 40, .timed_inner = 15, .detour = 8};
static const struct hook_costs no_costs;

static struct path_time timed(uint32_t parent, double ns)
{
    return (struct path_time){.parent = parent, .timed_calls = 1, .timed_ns = ns};
}

static struct path_time sampled(uint32_t parent, double calls, double mean_ns)
{
    return (struct path_time){.parent = parent, .untimed_calls = calls, .sampled_mean_ns = mean_ns};
}

START_TEST(cuts_estimates_and_not_measurements)
{
    struct path_time paths[] = {
        {0}, timed(0, 1000), timed(1, 600), sampled(1, 10, 60), sampled(1, 10, 20), sampled(3, 10, 20)};
    estimate_times(paths, LENGTH(paths), &no_costs);
    ck_assert(paths[1].total_ns == 1000 && !paths[1].total_estimated && paths[1].self_estimated);
    ck_assert(paths[2].total_ns == 600 && !paths[2].self_estimated);
    ck_assert(paths[3].total_ns == 300 && paths[4].total_ns == 100 && paths[3].total_estimated);
    ck_assert(paths[5].total_ns == 200 && paths[3].self_ns == 100);
}
END_TEST

START_TEST(keeps_a_measurement_below_an_over_subtraction)
{
    struct path_time paths[] = {{0}, timed(0, 52000), sampled(1, 100000, 15), timed(2, 50015)};
    estimate_times(paths, LENGTH(paths), &costs);
    ck_assert(paths[3].total_ns == 50000 && !paths[3].total_estimated);
    ck_assert(paths[1].total_ns == 50000 && paths[1].total_estimated);
}
END_TEST

START_TEST(never_lets_children_outlast_a_timed_parent)
{
    struct path_time paths[] = {{0}, timed(0, 1000), timed(1, 1500), timed(1, 500)};
    estimate_times(paths, LENGTH(paths), &no_costs);
    ck_assert(paths[1].total_ns == 1000 && paths[2].total_ns == 750 && paths[2].total_estimated);
}
END_TEST

/* The one long call of the second path was not among its samples. */
START_TEST(believes_children_whose_parent_missed_a_long_call)
{
    struct path_time paths[] = {
        {0}, timed(0, 10000), sampled(1, 100, 30), timed(2, 5000), sampled(2, 100, 20)};
    estimate_times(paths, LENGTH(paths), &no_costs);
    ck_assert(paths[3].total_ns == 5000 && paths[4].total_ns == 2000 && paths[1].self_ns == 3000);
}
END_TEST

START_TEST(goes_by_timed_calls_without_a_sample)
{
    struct path_time paths[] = {
        {0}, {.timed_calls = 4, .timed_ns = 100, .untimed_calls = 6, .sampled_mean_ns = -1}};
    estimate_times(paths, LENGTH(paths), &no_costs);
    ck_assert(paths[1].total_ns == 250 && paths[1].total_estimated);
}
END_TEST

/* Plays a run in which every call of a path takes equally long, and records what the hooks would. */
static void simulate(struct path_time *paths, uint64_t *true_self, uint64_t *state)
{
    double inside[PATHS] = {0};
    for (uint32_t i = 1; i < PATHS; i++)
        paths[i] = (struct path_time){.parent = next_random(state) % i};
    for (uint32_t i = PATHS - 1; i > 0; i--) {
        struct path_time *path = &paths[i];
        path->timed_calls = (double)(1 + next_random(state) % 300);
        path->untimed_calls = next_random(state) % 2 ? (double)(next_random(state) % 100000) : 0;
        path->detour_calls = (double)(next_random(state) % 50);
        true_self[i] = next_random(state) % 10000000;
        inside[i] += (double)true_self[i];
        double each =
            (inside[i] + path->detour_calls * costs.detour) / (path->timed_calls + path->untimed_calls);
        path->sampled_mean_ns = each + costs.timed_inner;
        path->timed_ns = path->timed_calls * path->sampled_mean_ns;
        inside[path->parent] += inside[i] + path->timed_calls * costs.timed +
                                path->untimed_calls * costs.counted + path->detour_calls * costs.detour;
    }
}

START_TEST(recovers_the_times_of_a_simulated_run)
{
    uint64_t state = 2;
    for (int tree = 0; tree < TREES; tree++) {
        struct path_time paths[PATHS] = {0};
        uint64_t true_self[PATHS] = {0};
        simulate(paths, true_self, &state);
        estimate_times(paths, PATHS, &costs);
        int wrong = 0;
        for (int i = 1; i < PATHS; i++)
            wrong +=
                paths[i].self_ns != true_self[i] || paths[i].total_estimated != (paths[i].untimed_calls > 0);
        ck_assert_msg(wrong == 0, "tree %d has %d wrong paths", tree, wrong);
    }
}
END_TEST

/* With samples that are far off, every timed call keeps its time and every view still adds up. */
START_TEST(withstands_bad_samples)
{
    uint64_t state = 3;
    for (int tree = 0; tree < TREES; tree++) {
        struct path_time paths[PATHS] = {0};
        uint64_t totals[PATHS] = {0};
        uint64_t sums[PATHS] = {0};
        simulate(paths, totals, &state);
        for (int i = 1; i < PATHS; i++)
            paths[i].sampled_mean_ns *= (double)(next_random(&state) % 400) / 100;
        estimate_times(paths, PATHS, &costs);
        int wrong = 0;
        for (int i = PATHS - 1; i > 0; i--) {
            const struct path_time *path = &paths[i];
            totals[path->parent] += totals[i];
            sums[path->parent] += path->total_ns;
            wrong += path->total_ns != path->self_ns + sums[i];
            wrong += path->untimed_calls == 0 && (path->total_ns != totals[i] || path->total_estimated);
            wrong += path->total_estimated && !paths[path->parent].self_estimated;
            wrong += !(path->durations.scale >= 0 && path->durations.scale <= 1);
        }
        ck_assert_msg(wrong == 0, "tree %d has %d wrong paths", tree, wrong);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, cuts_estimates_and_not_measurements);
    tcase_add_test(tests, keeps_a_measurement_below_an_over_subtraction);
    tcase_add_test(tests, never_lets_children_outlast_a_timed_parent);
    tcase_add_test(tests, believes_children_whose_parent_missed_a_long_call);
    tcase_add_test(tests, goes_by_timed_calls_without_a_sample);
    tcase_add_test(tests, recovers_the_times_of_a_simulated_run);
    tcase_add_test(tests, withstands_bad_samples);
}
