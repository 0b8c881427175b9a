/* --since on real runs. tests/reader/since.c has the arithmetic. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define SINCE "--since early.bin"

START_TEST(a_snapshot_and_the_rest_make_the_whole)
{
    build_variant(_i % 2, "recording/since.c");
    run_quietly(text("./app walk %d", _i));
    ck_assert_str_eq(
        run("report='iflame-report --folded --weight calls --by-label side'; "
            "{ $report early.bin && $report " SINCE "; } | sed 's/no side/no-side/' | "
            "awk '{ sum[$1] += $2 } END { for (path in sum) print path, sum[path] }' | LC_ALL=C sort"),
        run("iflame-report --folded --weight calls --by-label side | sed 's/no side/no-side/'"));
    ck_assert_uint_gt(number("early.bin", "step", "calls"), 1000);
    ck_assert_uint_gt(number(SINCE, "step", "calls"), 1000);
    assert_lacks(info(SINCE), "still open");
    assert_no_warning(SINCE);
}
END_TEST

START_TEST(the_warm_up_leaves_no_mark)
{
    build("recording/since.c");
    uint64_t most_ns =
        strtoull(run_quietly(text("%s ./app phases", sampler(_i))), NULL, 10) + 100 * MILLISECOND;
    ck_assert_str_eq(paths(SINCE), "main;phases;leaf 7\nmain;phases;nap 10\n");
    ck_assert_str_eq(paths("--since copy.bin"), paths(SINCE));
    ck_assert_str_eq(paths(SINCE " late.bin"), "main;phases;nap 10\n");
    assert_lacks(run("iflame-report --csv " SINCE), "warm_up");
    assert_contains(info("trace.bin"), "no zone open");
    assert_lacks(info(SINCE), "no zone open");

    /* The other thread is still in its wait at the second snapshot, and has left it at the end. */
    static const char *const windows[] = {SINCE, SINCE " late.bin"};
    static const char *const times[][2] = {{"main", "total_ns"},
                                           {"nap", "total_blocked_ns"},
                                           {"wait_for_byte", "total_ns"},
                                           {"wait_for_byte", "total_blocked_ns"}};
    for (int i = 0; i < LENGTH(windows); i++) {
        for (int j = 0; j < LENGTH(times); j++) {
            uint64_t ns = number(windows[i], times[j][0], times[j][1]);
            ck_assert_msg(ns >= 20 * MILLISECOND && ns <= most_ns, "%s: %s of %s is %lu", windows[i],
                          times[j][1], times[j][0], (unsigned long)ns);
        }
    }
    ck_assert_uint_le(number(SINCE, "nap", "max_ns"), most_ns);
    /* Slower naps have filled the list, and an ordinal that is known is among the last ten. */
    run("iflame-report --slowest " SINCE
        " | awk '$3 == \"nap\" { seen = 1; wrong += $6 > 10 || $7 != 10 } END { exit wrong || !seen }'");
}
END_TEST

START_TEST(a_wrong_snapshot_is_refused)
{
    static const char *const cases[][2] = {
        {"--since late.bin early.bin", "late.bin: this is later than early.bin"},
        {"--since trace.bin copy.bin", "trace.bin: this is later than copy.bin"},
        {"--since other.bin", "other.bin: this is of another run"},
        {"--since app", "app: this is not a snapshot"},
        {"--since missing.bin", "missing.bin: No such file"},
        {"--since cut.bin", "cut.bin: the trace is cut short"},
        {"--since trace.bin", "Nothing was recorded after the snapshot"},
        {SINCE " trace.bin late.bin", "several inputs"},
        {SINCE " --times-from other.bin", "--times-from"},
        {SINCE " --since late.bin", "two snapshots"},
    };
    build("recording/since.c");
    run_quietly("./app phases && IFLAME_OUTPUT=other.bin ./app && head -c 1000 early.bin >cut.bin");
    for (int i = 0; i < LENGTH(cases); i++) {
        struct outcome outcome = shell("iflame-report %s", cases[i][0]);
        ck_assert_msg(outcome.status == 2, "%s exited %d", cases[i][0], outcome.status);
        assert_contains(outcome.err, cases[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_snapshot_and_the_rest_make_the_whole, 0, 4);
    tcase_add_test(tests, a_wrong_snapshot_is_refused);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_warm_up_leaves_no_mark, 0, SAMPLERS);
}
