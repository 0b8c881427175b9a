/* A program's death loses no count, and a failure to record never ends a program. */
#include "tests/runtime/runs.h"

#include <signal.h>
#include <stdlib.h>

START_TEST(kill_at_random_moments)
{
    build("process/failures.c");
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        long delay = 1 + (long)(next_random(&seed) % (20 * MILLISECOND));
        ck_assert_int_eq(shell("./app count_until_killed %ld", delay).status, 128 + SIGKILL);
        uint64_t begun = strtoull(run("od -An -tuL counter"), NULL, 10);
        uint64_t reported = number("trace.bin", "counted", "calls");
        /* The kill may come between the entry hook and the function's own count. */
        ck_assert_msg(begun > 0 && reported - begun <= 1, "%ju calls, reported as %ju", (uintmax_t)begun,
                      (uintmax_t)reported);
        assert_lacks(info("trace.bin"), "damaged");
    }
    ck_assert_int_eq(count_files("trace.*"), 2);
}
END_TEST

START_TEST(report_shows_where_each_thread_was)
{
    static const struct {
        const char *how;
        int status;
    } deaths[] = {
        {"segfault", 128 + SIGSEGV}, {"abort", 128 + SIGABRT}, {"kill", 128 + SIGKILL}, {"_exit", 3}};
    build("process/failures.c");
    for (int i = 0; i < LENGTH(deaths); i++) {
        ck_assert_int_eq(shell("ulimit -c 0; ./app die %s", deaths[i].how).status, deaths[i].status);
        assert_tally("trace.bin", "leaf 1000\n");
        const char *json = run("iflame-report --json | tr -d ' \\n'");
        assert_contains(json, "\"stack\":[\"main\",\"die\",\"fail\"]");
        assert_contains(json, "\"stack\":[\"bystander\",\"stand_by\"]");
    }
}
END_TEST

START_TEST(shortage_keeps_counts_exact)
{
    static const struct {
        const char *command, *warning, *report;
    } shortages[] = {
        {"ulimit -f 400; ./app grow", "size limit", "could not grow"},
        {"ulimit -f 16; ./app grow", "size limit", "could not grow"},
        {"ulimit -f 400; IFLAME_LIVE=off ./app grow", "size limit", "could not grow"},
        {"./app without_memory", "out of memory", "out of memory"},
        {"./app without_descriptors", "too many open files", "could not grow"},
    };
    build("process/failures.c");
    assert_tally("trace.bin", run_with_warning(shortages[_i].command, shortages[_i].warning));
    assert_contains(info("trace.bin"), shortages[_i].report);
}
END_TEST

START_TEST(trace_cannot_be_made)
{
    build("process/failures.c");
    struct outcome outcome = shell("IFLAME_OUTPUT=missing/trace.bin ./app grow");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "no such file or folder; the profile stays in memory");
    assert_contains(outcome.err, "no such file or folder; this run's profile is lost");
    run_with_warning("mkfifo pipe && IFLAME_OUTPUT=pipe ./app grow", "not a regular file");
    run_with_warning("ulimit -f 2; ./app grow", "size limit");
    ck_assert_int_eq(count_files("*.bin"), 0);
}
END_TEST

START_TEST(trace_that_is_not_live_says_what_a_kill_lost)
{
    build("process/failures.c");
    ck_assert_int_eq(shell("IFLAME_LIVE=off ./app die kill").status, 128 + SIGKILL);
    assert_contains(shell("iflame-report").err, "IFLAME_LIVE");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, kill_at_random_moments);
    tcase_add_test(tests, report_shows_where_each_thread_was);
    tcase_add_loop_test(tests, shortage_keeps_counts_exact, 0, 5);
    tcase_add_test(tests, trace_cannot_be_made);
    tcase_add_test(tests, trace_that_is_not_live_says_what_a_kill_lost);
}
