/* A trace of each released format version must always open, with no module to help. */
#include "runtime/trace_format.h"
#include "tests/support/harness.h"

static const char *fixture(int version, const char *extension)
{
    return text("\"$SOURCE_ROOT\"/tests/reader/fixtures/version-%d.%s", version, extension);
}

START_TEST(gives_the_recorded_counts_and_times)
{
    const char *report = text("iflame-report %s --folded --collapse-recursion", fixture(_i, "bin"));
    ck_assert_str_eq(run("%s --weight calls", report), run("cat %s", fixture(_i, "calls")));
    ck_assert_str_eq(run("%s --raw-times", report), run("cat %s", fixture(_i, "times")));
}
END_TEST

START_TEST(tells_how_the_calls_ended)
{
    struct outcome info = shell("iflame-report %s --info", fixture(_i, "bin"));
    assert_contains(info.out, "main > quit");
    assert_contains(info.out, "1 left by a jump");
    assert_lacks(info.err, "damaged");
}
END_TEST

START_TEST(keeps_samples_waits_and_generated_names)
{
    const char *report = "iflame-report \"$SOURCE_ROOT\"/tests/reader/fixtures/sampled.bin --folded";
    assert_contains(run("%s --weight cpu", report), "main;run_generated;countdown ");
    assert_contains(run("%s --weight blocked", report), "main;step ");
}
END_TEST

START_TEST(unpacks_a_packed_trace)
{
    ck_assert_str_eq(
        run("iflame-report \"$SOURCE_ROOT\"/tests/reader/fixtures/packed.bin --folded --weight calls | "
            "awk '/;(left|right) 1$/ { paths++ } END { print paths }'"),
        "510\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_recorded_counts_and_times, 1, TRACE_VERSION + 1);
    tcase_add_loop_test(tests, tells_how_the_calls_ended, 1, TRACE_VERSION + 1);
    tcase_add_test(tests, keeps_samples_waits_and_generated_names);
    tcase_add_test(tests, unpacks_a_packed_trace);
}
