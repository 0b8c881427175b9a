/* A brief function has a time where samples can tell it, and none where they cannot. */
#include "tests/wrapper/toolchains.h"

#define BUILD "IFLAME_CC=gcc iflame-cc -O2 \"$SOURCE_ROOT\"/tests/pass/programs/brief.c "

/* The program's own frames, and of each whether its time is unknown, zero or more. */
static const char *times(void)
{
    return run(
        "iflame-report --json | jq -r '.functions[] | select(.module == \"a.out\" and .name != \"main\""
        " and (.name | test(\"plt\") | not)) | .name + \" \" + "
        "(if .total_ns == null then \"unknown\" elif .total_ns > 0 then \"timed\" else \"0\" end)' | sort");
}

START_TEST(samples_tell_its_time)
{
    run(BUILD "&& ./a.out");
    ck_assert_str_eq(times(), "called timed\nchurn timed\ninlined timed\n");
}
END_TEST

static const char *const without_lines[] = {BUILD "-s", BUILD "-g0", BUILD "-no-pie && strip a.out"};

START_TEST(without_debug_information_only_a_called_one_has_a_time)
{
    run("%s && ./a.out", without_lines[_i]);
    ck_assert_str_eq(times(), "called timed\nchurn timed\ninlined unknown\n");
}
END_TEST

static const char *const without_samples[] = {"IFLAME_SAMPLE=off ./a.out", "./a.out && rm a.out"};

START_TEST(without_samples_its_time_is_unknown)
{
    run(BUILD "&& %s", without_samples[_i]);
    ck_assert_str_eq(times(), "called unknown\nchurn timed\ninlined unknown\n");
    assert_contains(run("iflame-report | tr '\\n' ' '"), "too brief to be timed");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, samples_tell_its_time);
    tcase_add_loop_test(tests, without_debug_information_only_a_called_one_has_a_time, 0,
                        LENGTH(without_lines));
    tcase_add_loop_test(tests, without_samples_its_time_is_unknown, 0, LENGTH(without_samples));
}
