/* Tests that end in every way that a test can, for test_verdicts.c to judge. Most of them fail. */
#include "tests/support/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

START_TEST(passes)
{
    skip_unless(true, "nothing");
    ck_assert(incomplete_unless(true, "nothing"));
}

START_TEST(skips_one_variant)
{
    skip_unless(_i != 1, "luck");
    ck_assert_int_ne(_i, 1);
}

START_TEST(is_incomplete)
{
    ck_assert(!incomplete_unless(false, "more"));
}

START_TEST(fails_while_incomplete)
{
    incomplete_unless(false, "more");
    ck_abort_msg("wrong\nok 99 - a line of the message");
}

START_TEST(crashes_while_incomplete)
{
    incomplete_unless(false, "more");
    raise(SIGKILL);
}

START_TEST(exits)
{
    static const int statuses[] = {0, 1, 77};
    ck_assert_int_lt(_i, LENGTH(statuses));
    _exit(statuses[_i]);
}

START_TEST(hangs)
{
    pause();
}

static void set_up(void)
{
    skip_unless(!getenv("ONLY_SKIPS"), "a fixture");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, is_incomplete);
    tcase_add_test(tests, passes);
    tcase_add_loop_test(tests, skips_one_variant, 0, 3);
    if (getenv("NO_FAILURES"))
        return;
    tcase_add_test(tests, fails_while_incomplete);
    tcase_add_test(tests, crashes_while_incomplete);
    tcase_add_loop_test(tests, exits, 0, 3);
}

void add_clock_tests(TCase *tests)
{
    tcase_set_timeout(tests, 0.05);
    tcase_add_test(tests, hangs);
}
