/* Only a test that has run to its end is counted as passed, and only one that asked for it as skipped. */
#include "tests/support/harness.h"

#define ENDINGS "\"$BUILD_ROOT\"/tests/harness/endings"

START_TEST(each_ending_gets_its_verdict)
{
    ck_assert_int_eq(shell(ENDINGS " >output").status, 1);
    ck_assert_str_eq(run("grep -v '^#' output | sed 's/ (.* s)$//'"),
                     "TAP version 13\n1..11\n"
                     "ok 1 - is_incomplete:0 # SKIP needs more\n"
                     "ok 2 - passes:0\n"
                     "ok 3 - skips_one_variant:0\n"
                     "ok 4 - skips_one_variant:1 # SKIP needs luck\n"
                     "ok 5 - skips_one_variant:2\n"
                     "not ok 6 - fails_while_incomplete:0\n"
                     "not ok 7 - crashes_while_incomplete:0\n"
                     "not ok 8 - exits:0\n"
                     "not ok 9 - exits:1\n"
                     "not ok 10 - exits:2\n"
                     "not ok 11 - hangs:0\n");
    assert_contains(read_file("output"), "timeout");
}

START_TEST(the_exit_status_and_the_options_agree_with_the_verdicts)
{
    ck_assert_int_eq(shell("NO_FAILURES=1 " ENDINGS " --no-clock").status, 0);
    ck_assert_int_eq(shell("ONLY_SKIPS=1 " ENDINGS " --no-clock").status, 77);
    assert_contains(shell(ENDINGS " --clock").out, "\n1..1\nnot ok 1 - hangs:0\n");
}

#define NODE(tests) "node --test-reporter=tap -e \"const { describe, it } = require('node:test'); " tests "\""

static const struct {
    const char *command, *summary;
} programs[] = {
    {ENDINGS, "3 passed, 2 skipped, 6 failed"},
    {"NO_FAILURES=1 " ENDINGS " --no-clock", "skips_one_variant: needs luck\n3 passed, 2 skipped, 0 failed"},
    {"NO_FAILURES=1 " ENDINGS " --no-clock; kill -KILL $$", "3 passed, 2 skipped, 1 failed"},
    {"exit 0", "0 passed, 0 skipped, 1 failed"},
    {"exit 77", "0 passed, 0 skipped, 1 failed"},
    {"echo 1..2; echo ok 1 - first", "1 passed, 0 skipped, 1 failed"},
    {"\"$SOURCE_ROOT\"/tests/support/skip.sh luck", "needs luck\n0 passed, 1 skipped, 0 failed"},
    {NODE("describe('group', () => { it('a', () => {}); it('b', (test) => test.skip('needs luck')); })"),
     "b: needs luck\n1 passed, 1 skipped, 0 failed"},
    {NODE("describe('group', () => { it('a', () => {}); it('b', () => missing()); })"),
     "1 passed, 0 skipped, 1 failed"},
    {NODE("it('a', () => process.exit(0))"), "0 passed, 0 skipped, 1 failed"},
};

static void set_up_project(const char *command, int timeout_seconds)
{
    write_file("program", command);
    write_file("meson.build",
               text("project('one')\ntest('only', find_program('sh'), args: files('program'), timeout: %d)\n",
                    timeout_seconds));
    run("test -d build || meson setup build");
}

static void assert_summary(const char *summary)
{
    struct outcome outcome = shell("\"$SOURCE_ROOT\"/tests/support/run_suites.sh build");
    assert_contains(outcome.out, text("%s\n", summary));
    ck_assert_int_eq(outcome.status == 0, strstr(summary, " 0 failed") != NULL);
}

START_TEST(the_summary_counts_single_tests)
{
    for (int i = 0; i < LENGTH(programs); i++) {
        set_up_project(programs[i].command, 300);
        assert_summary(programs[i].summary);
    }
}

START_TEST(a_program_that_hangs_after_its_results_has_failed)
{
    set_up_project("echo 1..1; echo ok 1 - first; exec sleep 300", 1);
    assert_summary(" passed, 0 skipped, 1 failed");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_ending_gets_its_verdict);
    tcase_add_test(tests, the_exit_status_and_the_options_agree_with_the_verdicts);
    tcase_add_test(tests, the_summary_counts_single_tests);
    tcase_add_test(tests, a_program_that_hangs_after_its_results_has_failed);
}
