/* What the writers say of samples, waits and frames without counts, on made-up profiles. */
#include "post/transform/gather.h"
#include "post/transform/shape.h"
#include "tests/post/sample.h"

#include <math.h>

#define MS UINT64_C(1000000)

static json_t *report;

static json_t *function(const char *name)
{
    json_decref(report);
    report = parse_json(sample_write(write_json));
    return find_function(report, name);
}

static void tear_down(void)
{
    json_decref(report);
    report = NULL;
    sample_tear_down();
}

static void assert_interval(const char *name, double low, double high)
{
    ck_assert_double_eq_tol(number_at(function(name), "self_share_low"), low, 1e-4);
    ck_assert_double_eq_tol(number_at(function(name), "self_share_high"), high, 1e-4);
}

static struct thread *add_thread(struct run *run, uint64_t sample_ns)
{
    struct thread *thread = profile_add_thread(&sample.profile, run, "thread", 1);
    thread->sample_ns = sample_ns;
    return thread;
}

START_TEST(with_all_time_sampled_the_interval_is_wilsons)
{
    struct run *run = profile_add_run(&sample.profile, "run");
    struct thread *thread = add_thread(run, 1003009);
    sample_hit(&thread->tree, "a", 20, thread->sample_ns);
    sample_hit(&thread->tree, "a/b", 80, thread->sample_ns);
    sample_hit(&thread->tree, "a/c", 0, thread->sample_ns);
    gather_run(&sample.tree, &sample.profile, run, &(struct thread_choice){0});

    static const int sampled[] = {WEIGHT_SAMPLES, WEIGHT_CPU, WEIGHT_TIME};
    for (int i = 0; i < LENGTH(sampled); i++) {
        sample.settings.weight = &weights[sampled[i]];
        assert_interval("a", 0.1334, 0.2888);
        assert_interval("c", 0, 0.0370);
        assert_contains(squeeze(sample_write(write_table)), "20.0% 13.3-28.9% ");
        assert_contains(squeeze(sample_write(write_tree)), "80.0% 71.1-86.7% ");
        assert_contains(sample_write(write_csv), ",0.200000000,0.13336");
    }
}

START_TEST(waits_move_an_interval_and_do_not_widen_it)
{
    sample_spend(sample_hit(&sample.tree, "a", 20, MS), METRIC_BLOCKED_NS, 100 * MS);
    sample_hit(&sample.tree, "b", 80, MS);
    assert_interval("a", (100 + 13.34) / 200, (100 + 28.88) / 200);
    assert_contains(squeeze(sample_write(write_table)), "~120 ms 60.0% 56.7-64.4% ~20.0 ms 100 ms ~120 ms a");
    assert_lacks(sample_write(write_table), " preempted  ");

    sample.settings.weight = &weights[WEIGHT_BLOCKED];
    ck_assert_double_eq(number_at(function("a"), "self_share"), 1);
    ck_assert(json_is_null(json_object_get(function("a"), "self_share_low")));
    assert_contains(sample_write(write_table), "100% is 100 ms of blocked time\n");
}

START_TEST(time_in_the_kernel_does_not_blur_the_sampled_rest)
{
    struct run *run = profile_add_run(&sample.profile, "run");
    struct thread *thread = add_thread(run, MS);
    sample_hit(&thread->tree, "a", 20, MS);
    sample_spend(sample_path(&thread->tree, "io"), METRIC_CPU_NS, 9980 * MS);
    gather_run(&sample.tree, &sample.profile, run, &(struct thread_choice){0});
    ck_assert_double_lt(number_at(function("a"), "self_share_high"), 0.004);
    ck_assert_double_gt(number_at(function("a"), "self_share_high"), 0.003);
    ck_assert(json_is_null(json_object_get(function("io"), "self_share_high")));
}

START_TEST(the_longer_run_settles_what_was_uncertain)
{
    sample_hit(&sample.tree, "big", 197, MS);
    sample_hit(&sample.tree, "small", 3, MS);
    ck_assert(json_is_true(json_object_get(function("small"), "self_uncertain")));
    ck_assert(json_is_false(json_object_get(function("big"), "self_uncertain")));
    ck_assert_double_eq(number_at(report, "longer_run_factor"), 6);
    assert_contains(sample_write(write_table), "?0.5-4.3%");
    assert_contains(sample_write(write_tree), "run 6 times as long");

    for (int times = 2; times <= 6; times++) {
        sample_hit(&sample.tree, "big", 197, MS);
        sample_hit(&sample.tree, "small", 3, MS);
        ck_assert_int_eq(json_is_true(json_object_get(function("small"), "self_uncertain")), times < 6);
    }
    assert_lacks(sample_write(write_table), "times as long");
}

/* Each thread runs two functions of its own, and the first also sleeps. */
static const struct scene {
    struct {
        uint64_t sample_ns;
        int samples;
        double first_share;
    } threads[2];
    uint64_t sleep_ns;
} scenes[] = {
    {{{MS, 500, 0.2}, {MS, 500, 0.05}}, 0},
    {{{MS, 300, 0.3}, {MS, 100, 0.5}}, 900 * MS},
    {{{MS / 10, 4000, 0.1}, {4 * MS, 100, 0.15}}, 0},
};

static double random_fraction(uint64_t *seed)
{
    return (double)(next_random(seed) % 1000000) / 1e6;
}

static double running_ns(const struct scene *scene, int thread)
{
    return (double)scene->threads[thread].sample_ns * scene->threads[thread].samples;
}

/* Samples fall at random, each thread's at its own rate, until they stand for all the running time. */
static void simulate(const struct scene *scene, uint64_t *seed)
{
    static const char *const names[2][2] = {{"first0", "rest0"}, {"first1", "rest1"}};
    double second_rate =
        (double)scene->threads[1].samples / (scene->threads[0].samples + scene->threads[1].samples);
    uint64_t hits[2][2] = {{0}};
    for (int64_t left = (int64_t)(running_ns(scene, 0) + running_ns(scene, 1)); left > 0;) {
        int t = random_fraction(seed) < second_rate;
        hits[t][random_fraction(seed) >= scene->threads[t].first_share]++;
        left -= (int64_t)scene->threads[t].sample_ns;
    }
    struct run *run = profile_add_run(&sample.profile, "run");
    for (int t = 0; t < 2; t++) {
        struct thread *thread = add_thread(run, scene->threads[t].sample_ns);
        sample_spend(sample_hit(&thread->tree, names[t][0], hits[t][0], thread->sample_ns), METRIC_BLOCKED_NS,
                     t ? 0 : scene->sleep_ns);
        sample_hit(&thread->tree, names[t][1], hits[t][1], thread->sample_ns);
    }
    gather_run(&sample.tree, &sample.profile, run, &(struct thread_choice){0});
}

START_TEST(intervals_cover_the_true_share_19_times_in_20)
{
    enum { TRIALS = 2000 };
    const struct scene *scene = &scenes[_i];
    const double running[] = {running_ns(scene, 0), running_ns(scene, 1)};
    double all = running[0] + running[1] + (double)scene->sleep_ns;

    uint64_t seed = 1 + _i;
    int covered[2] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        simulate(scene, &seed);
        for (int t = 0; t < 2; t++) {
            double truth =
                (running[t] * scene->threads[t].first_share + (t ? 0 : (double)scene->sleep_ns)) / all;
            json_t *first = function(t ? "first1" : "first0");
            covered[t] +=
                number_at(first, "self_share_low") <= truth && truth <= number_at(first, "self_share_high");
        }
        tear_down();
        sample_set_up();
    }
    for (int t = 0; t < 2; t++)
        ck_assert_msg(fabs((double)covered[t] / TRIALS - 0.95) < 0.03, "thread %d: %d of %d", t, covered[t],
                      TRIALS);
}

START_TEST(a_function_counted_on_one_path_keeps_its_count_and_mean)
{
    sample_add("main", 1, 0);
    sample_add("main/f", 4, 8 * MS);
    sample_hit(&sample.tree, "main/qsort", 1, MS);
    sample_hit(&sample.tree, "main/qsort/f", 100, MS);
    ck_assert_double_eq(number_at(function("f"), "calls"), 4);
    ck_assert_double_eq(number_at(function("f"), "mean_ns"), 2 * MS);
    ck_assert_double_eq(number_at(function("f"), "total_ns"), 108 * MS);
    ck_assert(json_is_true(json_object_get(function("f"), "partly_counted")));
    ck_assert(json_is_true(json_object_get(function("qsort"), "uninstrumented")));
    ck_assert(json_is_null(json_object_get(function("qsort"), "calls")));
    assert_contains(squeeze(sample_write(write_table)), " qsort uninstrumented\n");

    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("qsort"), false);
    ck_assert_double_eq(number_at(function("f"), "calls"), 4);
    ck_assert(json_is_null(json_object_get(function("f"), "mean_ns")));
}

START_TEST(an_inverted_view_invents_no_count)
{
    sample_add("main", 1, MS);
    sample_hit(&sample.tree, "main/sin", 30, MS);
    ck_assert(sample_invert(UINT32_MAX));
    sample.settings.inverted = true;
    assert_contains(squeeze(sample_write(write_tree)), " - sin uninstrumented\n");
}

START_TEST(without_counts_there_are_no_columns_about_calls)
{
    sample_hit(&sample.tree, "main", 0, MS);
    sample_hit(&sample.tree, "main/f", 30, MS);
    sample.options.function = "f";
    write_function *const writes[] = {write_table, write_tree, write_callers, write_info};
    for (int i = 0; i < LENGTH(writes); i++) {
        static const char *const words[] = {"calls", "Calls", "mean", "p99", "uninstrumented", " - "};
        for (int j = 0; j < LENGTH(words); j++)
            assert_lacks(sample_write(writes[i]), words[j]);
    }
}

START_TEST(a_split_that_lacks_an_unsampled_run_says_so)
{
    sample_spend(sample_add("f", 1, 500 * MS), METRIC_BLOCKED_NS, 100 * MS);
    assert_contains(sample_write(write_table), ">100 ms");
}

START_TEST(lines_are_hidden_with_their_function)
{
    sample_add("main", 1, 0);
    sample_add("main/f", 1, 0);
    sample_hit(&sample.tree, "main/f/f:12", 3, 1);
    ck_assert_str_eq(json_string_value(json_object_get(function("f:12"), "kind")), "line");
    shape_hide(&sample.tree, &sample.profile.frames, sample_choose("f"), false);
    ck_assert_str_eq(sample_folded(WEIGHT_SAMPLES), "main 3\n");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, tear_down);
    tcase_add_test(tests, with_all_time_sampled_the_interval_is_wilsons);
    tcase_add_test(tests, waits_move_an_interval_and_do_not_widen_it);
    tcase_add_test(tests, time_in_the_kernel_does_not_blur_the_sampled_rest);
    tcase_add_test(tests, the_longer_run_settles_what_was_uncertain);
    tcase_add_loop_test(tests, intervals_cover_the_true_share_19_times_in_20, 0, LENGTH(scenes));
    tcase_add_test(tests, a_function_counted_on_one_path_keeps_its_count_and_mean);
    tcase_add_test(tests, an_inverted_view_invents_no_count);
    tcase_add_test(tests, without_counts_there_are_no_columns_about_calls);
    tcase_add_test(tests, a_split_that_lacks_an_unsampled_run_says_so);
    tcase_add_test(tests, lines_are_hidden_with_their_function);
}
