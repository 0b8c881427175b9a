/* Threads, paths and libraries in numbers: counts stay exact, and memory within the budget. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define MEBIBYTE (UINT64_C(1) << 20)

static void check_within(uint64_t budget, const char *scenario)
{
    assert_tally("trace.bin", run_quietly(text("IFLAME_MAX_SIZE=%ju ./app %s", (uintmax_t)budget, scenario)));
    ck_assert_uint_le(recorded_size("trace.bin"), budget);
    ck_assert_uint_le(strtoull(read_file("peak"), NULL, 10) * 1024, budget + 32 * MEBIBYTE);
}

/* These and all other threads here have stacks of PTHREAD_STACK_MIN. */
START_TEST(a_thousand_live_threads)
{
    build("recording/scale.c");
    check_within(16 * MEBIBYTE, "live_threads");
    assert_contains(paths("trace.bin"), "\nwork_together;work;right;left 1000\n");
    check_within(64 << 10, "live_threads");
}
END_TEST

START_TEST(a_hundred_thousand_brief_threads)
{
    build("recording/scale.c");
    check_within(8 * MEBIBYTE, "brief_threads");
    assert_contains(paths("trace.bin"), "\nwork;right;left 100000\n");
}
END_TEST

START_TEST(thread_names)
{
    build_variant(_i, "recording/scale.c");
    run_quietly("./app named_threads");
    assert_tally("--thread reader", "work 1\nleaf 0\n");
    assert_tally("--thread writer", "work 1\nleaf 1\n");
    ck_assert_uint_eq(number("trace.bin", "leave_early", "jumped_calls"), 1);
}
END_TEST

START_TEST(tens_of_millions_of_paths)
{
    build("recording/scale.c");
    check_within(16 * MEBIBYTE, "many_paths 24");
    assert_contains(info("trace.bin"), "IFLAME_MAX_SIZE");
}
END_TEST

/* Each run has `hot_spot` busy for 120 ms at its end. Even runs use perf events, and odd ones the timer. */
enum { EXPLOSIONS = 4 };

static void explode(int index, const char *budget, const char *scenario)
{
    static const int variants[EXPLOSIONS] = {0, 1, WITHOUT_PASS, WITHOUT_PASS};
    build_variant(variants[index], "recording/explosions.c");
    assert_tally("trace.bin", run_quietly(text("%s IFLAME_MAX_SIZE=%s ./app %s", sampler(index % SAMPLERS),
                                               budget, scenario)));
    assert_contains(paths("trace.bin"), ";back_end;hot_spot 1\n");
    ck_assert_uint_ge(number("trace.bin", "hot_spot", "self_cpu_ns"), 40 * MILLISECOND);
}

START_TEST(recursion_folds_early_as_the_budget_fills)
{
    explode(_i, "4M", "recursive 18");
    ck_assert_uint_gt(number("trace.bin", "left", "folded_calls"), 0);
    assert_contains(info("trace.bin"), "folded early");
    assert_lacks(info("trace.bin"), "truncated");
    ck_assert_uint_le(recorded_size("trace.bin"), 2 * MEBIBYTE);
}
END_TEST

START_TEST(truncated_calls_keep_their_time_by_function)
{
    explode(_i, "1M", "wide 20000");
    ck_assert_uint_ge(number("--focus walk", "spin", "self_cpu_ns"), 40 * MILLISECOND);
    assert_contains(run("iflame-report --folded --weight cpu"), ";[truncated];spin ");
    ck_assert_uint_eq(number("trace.bin", "high_a", "jumped_calls"), 100);
    ck_assert_uint_eq(number("trace.bin", "at_the_bottom", "jumped_calls"), 100);
    ck_assert_uint_eq(number("trace.bin", "low_a", "open_calls"), 0);
    if (_i % SAMPLERS == PERF_SAMPLER && has_perf_events())
        ck_assert_uint_ge(number(WITHOUT_SLEEPS, "nap", "self_blocked_ns"), 50 * MILLISECOND);
}
END_TEST

START_TEST(a_truncated_call_at_the_top_level_keeps_its_time)
{
    int has_label = _i / 2;
    build_variant(_i % 2 ? WITHOUT_PASS : 0, "recording/explosions.c");
    run_quietly(text("IFLAME_MAX_SIZE=128K ./app top_level 200000 %d", has_label));
    assert_lacks(info("trace.bin"), "damaged");
    assert_contains(run("echo && iflame-report --folded --weight cpu"), "\n[truncated];hot_spot ");
}
END_TEST

START_TEST(samples_that_find_no_room_stay_within_their_top_level_call)
{
    build_variant(_i ? WITHOUT_PASS : 0, "recording/explosions.c");
    run_quietly("IFLAME_MAX_SIZE=64K ./app wide 12");
    assert_lacks(info("trace.bin"), "damaged");
    assert_lacks(run("echo && iflame-report --folded --weight cpu"), "\n[truncated];spin ");
}
END_TEST

START_TEST(the_last_call_is_found_under_a_recursion_that_jumps_have_left)
{
    build_variant(_i, "recording/explosions.c");
    for (int signal = 9; signal <= 15; signal += 6) {
        run("IFLAME_MAX_SIZE=4M ./app parser %d || true", signal);
        assert_contains(run("iflame-report 2>&1"), " > stuck\n");
        ck_assert_uint_eq(number("trace.bin", "stuck", "open_calls"), 1);
    }
}
END_TEST

START_TEST(many_threads_leave_room_for_a_new_function)
{
    explode(_i, "4M", "threads 2000");
}
END_TEST

START_TEST(a_call_keeps_its_time_after_a_fold_passes_over_it)
{
    build("recording/explosions.c");
    run_quietly("./app passed_over");
    ck_assert_uint_ge(number("trace.bin", "linger", "self_cpu_ns"), 40 * MILLISECOND);
}
END_TEST

/* A link to the hidden file keeps the same records as they were before packing. It would get a late sample,
 * too. */
START_TEST(a_large_trace_is_packed_whole)
{
    build_variant(_i, "recording/scale.c");
    assert_tally("trace.bin",
                 run_quietly("IFLAME_SAMPLE=off ./app many_paths 10 'ln .iflame-*/*[0-9a-f] plain.bin'"));
    run("test $(stat -c %%s trace.bin) -lt %ju", (uintmax_t)recorded_size("trace.bin") / 2);
    run("iflame-ctl snapshot trace.bin -o copy.bin && gzip copy.bin");
    run("for name in trace.bin plain.bin copy.bin.gz; do for form in --csv --folded --slowest --chrome; "
        "do "
        "iflame-report $name $form -o - | sed \"s/$name//\" || exit; done >$name.out; done");
    run("test -s plain.bin.out && cmp trace.bin.out plain.bin.out && cmp trace.bin.out copy.bin.gz.out");
    assert_contains(shell("head -c -9 trace.bin >cut.bin && iflame-report cut.bin").err, "cut short");
}
END_TEST

START_TEST(tiny_budget)
{
    build("recording/scale.c");
    assert_tally("trace.bin", run_quietly("IFLAME_MAX_SIZE=1 ./app many_paths 12 && rm app"));
    ck_assert_uint_le(recorded_size("trace.bin"), 64 << 10);
}
END_TEST

/* At these sizes paths, timelines and the room that is kept free for functions add up to about the budget. */
START_TEST(small_budgets_that_are_not_whole_pages)
{
    build("recording/scale.c");
    for (uint64_t budget = 65 << 10; budget < 68 << 10; budget += 512)
        check_within(budget, "live_threads");
}
END_TEST

static void build_with_plugins(void)
{
    build("recording/scale.c");
    run("for name in one two; do iflame-cc -O2 -shared -fPIC -DNAME=$name -o $name.so " PROGRAMS
        "recording/plugin.c; done");
}

START_TEST(reloaded_libraries_stay_apart_and_bounded)
{
    build_with_plugins();
    run_quietly("./app reload 2000");
    ck_assert_str_eq(paths("--focus reload"), "reload 1\nreload;one 2000\nreload;two 4000\n");
    ck_assert_uint_le(recorded_size("trace.bin"), 128 << 10);
}
END_TEST

START_TEST(names_outlive_a_library_deleted_during_the_run)
{
    build_with_plugins();
    run_quietly("./app reload 1 'rm one.so two.so'");
    assert_tally("trace.bin", "one 1\ntwo 2\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_thousand_live_threads);
    tcase_add_test(tests, a_hundred_thousand_brief_threads);
    tcase_add_loop_test(tests, thread_names, 0, BUILD_VARIANTS);
    tcase_add_test(tests, tens_of_millions_of_paths);
    tcase_add_loop_test(tests, recursion_folds_early_as_the_budget_fills, 0, EXPLOSIONS);
    tcase_add_loop_test(tests, truncated_calls_keep_their_time_by_function, 0, EXPLOSIONS);
    tcase_add_loop_test(tests, a_truncated_call_at_the_top_level_keeps_its_time, 0, 4);
    tcase_add_loop_test(tests, samples_that_find_no_room_stay_within_their_top_level_call, 0, 2);
    tcase_add_loop_test(tests, the_last_call_is_found_under_a_recursion_that_jumps_have_left, 0, 2);
    tcase_add_loop_test(tests, many_threads_leave_room_for_a_new_function, 0, EXPLOSIONS);
    tcase_add_test(tests, a_call_keeps_its_time_after_a_fold_passes_over_it);
    tcase_add_loop_test(tests, a_large_trace_is_packed_whole, 0, BUILD_VARIANTS);
    tcase_add_test(tests, tiny_budget);
    tcase_add_test(tests, small_budgets_that_are_not_whole_pages);
    tcase_add_test(tests, reloaded_libraries_stay_apart_and_bounded);
    tcase_add_test(tests, names_outlive_a_library_deleted_during_the_run);
}
