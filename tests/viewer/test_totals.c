/* A function's totals over all its frames, and the list of top functions, in the static picture. */
#include "post/write/svg/outline.h"
#include "tests/support/harness.h"
#include "tests/viewer/sample.h"

#include <stdio.h>

/* The texts of the list, one a line: each function's share, and then its label. */
static const char *top_list(void)
{
    return run("xmllint --xpath '//*[@id=\"picture-top\"]//*[local-name()=\"text\"]/text()' graph.svg");
}

START_TEST(a_function_in_many_narrow_frames_leads_the_list)
{
    sample_start();
    uint32_t top = sample_call(ROOT_NODE, "main", 1, 0);
    sample_call(sample_call(top, "wide", 1, 30000), "spread", 7, 12650);
    for (int i = 0; i < 947; i++)
        sample_call(sample_call(top, text("caller_%d", i), 1, 0), "spread", 3, 50);
    sample_call(top, "small", 2, 10000);
    const char *picture = sample_draw();
    ck_assert_str_eq(top_list(), "60.0%\nspread ×2.8k\n30.0%\nwide ×1\n10.0%\nsmall ×2\n");
    assert_contains(picture, ">Top functions by time, without their callees<");
    assert_contains(
        picture, "\nin all 948 frames: 2,848 calls · total 60.0 us (60.0%) · self 60.0 us (60.0%)\nsource");
    assert_lacks(picture, "one frame: 1 call · total 100 us");
}

START_TEST(a_recursion_counts_once_and_an_estimate_is_marked)
{
    sample_start();
    uint32_t inner = sample_call(sample_call(ROOT_NODE, "walk", 1, 100), "walk", 4, 300);
    sample_measures(inner)->marks = MARK_SELF_ESTIMATED;
    sample_call(inner, "visit", 9, 100);
    sample_call(ROOT_NODE, "other", 1, 500);
    assert_contains(sample_draw(),
                    "\nin all 2 frames: 5 calls · total 500 ns (50.0%) · self ~400 ns (40.0%)\n");
    assert_contains(top_list(), "\n~40.0%\nwalk ×5\n");
}

START_TEST(the_list_and_the_totals_follow_the_weight)
{
    sample_start();
    sample.settings.weight = &weights[_i ? WEIGHT_ALLOC_BYTES : WEIGHT_CALLS];
    uint32_t slow = sample_call(ROOT_NODE, "slow", 1, 900);
    measures_record(sample_measures(slow), METRIC_ALLOC_BYTES, 100);
    measures_record(sample_measures(sample_call(slow, "grow", 2, 50)), METRIC_ALLOC_BYTES, 200);
    measures_record(sample_measures(sample_call(ROOT_NODE, "grow", 7, 50)), METRIC_ALLOC_BYTES, 100);
    assert_contains(sample_draw(),
                    _i ? "in all 2 frames: 9 calls · total 300 B (75.0% of allocated memory) · self 300 B"
                       : "in all 2 frames: 9 calls · total 100 ns (10.0%) · self 100 ns");
    ck_assert_str_eq(top_list(),
                     _i ? "75.0%\ngrow ×9\n25.0%\nslow ×1\n" : "90.0%\ngrow ×9\n10.0%\nslow ×1\n");
}

START_TEST(an_inverted_caller_gives_its_own_totals)
{
    sample_start();
    sample.settings.inverted = true;
    sample_call(ROOT_NODE, "parse", 2, 250);
    sample_call(sample_call(ROOT_NODE, "scan", 0, 0), "parse", 30, 750);
    assert_contains(sample_draw(), "self it leads to: 750 ns (75.0%)\nself per call: 25 ns\n"
                                   "itself, in all: 2 calls · self 250 ns (25.0%)\n");
    ck_assert_str_eq(top_list(), "75.0%\nscan ×30\n25.0%\nparse ×2\n");
}

START_TEST(totals_include_paths_that_the_file_leaves_out)
{
    sample_start();
    for (int i = 0; i < OUTLINE_MOST_PATHS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        sample_call(sample_call(ROOT_NODE, name, 1, 3), "leaf", 2, 1);
    }
    assert_contains(sample_draw(), "leaf\nin all 100,000 frames: 200,000 calls · total 100 us (25.0%)");
    ck_assert_str_eq(top_list(), "25.0%\nleaf ×200k\n");
}

START_TEST(a_run_that_mostly_waits_points_to_the_cpu_weight)
{
    sample_start();
    struct measures *measures = sample_measures(sample_call(ROOT_NODE, "serve", 1, 1000));
    measures_record(measures, METRIC_BLOCKED_NS, _i ? 900 : 100);
    measures_record(measures, METRIC_CPU_NS, _i ? 100 : 900);
    ck_assert_int_eq(strstr(sample_draw(), "add --weight cpu") != NULL, _i);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_function_in_many_narrow_frames_leads_the_list);
    tcase_add_test(tests, a_recursion_counts_once_and_an_estimate_is_marked);
    tcase_add_loop_test(tests, the_list_and_the_totals_follow_the_weight, 0, 2);
    tcase_add_test(tests, an_inverted_caller_gives_its_own_totals);
    tcase_add_test(tests, totals_include_paths_that_the_file_leaves_out);
    tcase_add_loop_test(tests, a_run_that_mostly_waits_points_to_the_cpu_weight, 0, 2);
}
