/* Running, blocked and preempted time, against what the program measured of itself. */
#include "tests/runtime/runs.h"

#include <stdio.h>
#include <stdlib.h>

struct spent {
    double wall, cpu, blocks, wall_with_blocks;
};

static struct spent spent_in(const char *output, const char *function)
{
    const char *line = strstr(output, function);
    ck_assert_ptr_nonnull(line);
    char *end;
    struct spent spent = {.wall = strtod(line + strlen(function), &end)};
    spent.cpu = strtod(end, &end);
    spent.blocks = strtod(end, &end);
    spent.wall_with_blocks = strtod(end, NULL);
    return spent;
}

static double reported(const char *function, const char *column)
{
    return (double)number(WITHOUT_SLEEPS, function, column);
}

/* A hypervisor takes time without a context switch, which is in no CPU clock and in no wait. */
static double stolen_ns;

static double stolen_so_far(void)
{
    return strtod(run("awk -v hz=$(getconf CLK_TCK) 'NR == 1 { print $9 * 1e3 / hz }' OFMT=%%.0f /proc/stat"),
                  NULL) *
           MILLISECOND;
}

static const char *run_measured(const char *command)
{
    double before = stolen_so_far();
    const char *output = run_quietly(command);
    stolen_ns = stolen_so_far() - before;
    return output;
}

/* Within five points of `whole`. A busy machine preempts at will, so the two kinds of wait count as one. */
static void assert_split(const char *output, const char *function, double whole)
{
    struct spent spent = spent_in(output, function);
    double waited = reported(function, "total_blocked_ns") + reported(function, "total_preempted_ns");
    ck_assert_double_eq_tol(reported(function, "total_ns"), spent.wall, whole / 20);
    ck_assert_double_eq_tol(waited, spent.wall - spent.cpu, whole / 20 + stolen_ns);
}

/* A function that only computes can still block in a page fault, so the kernel's count decides. Without one,
 * this asks for no blocked time at all. */
static void assert_blocked_only_in_faults(const char *output, const char *function)
{
    ck_assert_double_le(reported(function, "total_blocked_ns"), spent_in(output, function).wall_with_blocks);
}

START_TEST(known_shares)
{
    static const char *const functions[] = {"computing", "sleeping", "locking", "reading"};
    bool as_nobody = _i >= SAMPLERS;
    if (as_nobody)
        skip_unless(can_become_nobody(), "root");
    if (as_nobody && _i % SAMPLERS == PERF_SAMPLER)
        incomplete_unless(nobody_has_perf_events(), "perf events for users other than root");
    build("sampling/waits.c");
    const char *output =
        run_measured(text("chmod 777 . && %s %s ./app shares", sampler(_i), as_nobody ? AS_NOBODY : ""));
    for (int i = 0; i < LENGTH(functions); i++)
        assert_split(output, functions[i], reported("main", "total_ns"));
    ck_assert_double_ge(reported("sleeping", "self_blocked_ns"), 15 * 11.0 * MILLISECOND);
    assert_blocked_only_in_faults(output, "computing");
}
END_TEST

START_TEST(one_sleep_among_millions_of_calls)
{
    build("sampling/waits.c");
    struct spent spent = spent_in(run_quietly(text("%s ./app one_sleep", sampler(_i))), "calling");
    bool is_exact =
        !strstr(info("trace.bin"), "under the timer") || strstr(info("trace.bin"), "a wait longer than");
    skip_unless(is_exact, "perf events, or a kernel whose tick can be watched");
    ck_assert_double_ge(reported("mostly_quick", "self_blocked_ns"), 49.0 * MILLISECOND);
    ck_assert_double_ge(reported("mostly_quick", "self_ns"), 49.0 * MILLISECOND);
    double other_waits = spent.blocks > 1 ? spent.wall - spent.cpu - 49.0 * MILLISECOND : 0;
    ck_assert_double_le(reported("leaf", "self_blocked_ns") + reported("calling", "self_blocked_ns"),
                        other_waits);
}
END_TEST

START_TEST(more_waits_than_a_ring_holds)
{
    /* The pass would empty the ring after each call that has waited. */
    build("sampling/waits.c --iflame-no-pass");
    const char *output = run_measured(text("%s ./app many_waits", sampler(_i)));
    assert_split(output, "chatting", reported("main", "total_ns"));
    ck_assert_double_ge(reported("chatting", "total_blocked_ns"), 150.0 * MILLISECOND);
}
END_TEST

START_TEST(preemption_is_not_blocking)
{
    build("sampling/waits.c");
    const char *output = run_measured(text("%s ./app shared_processor", sampler(_i)));
    assert_split(output, "competing", reported("main", "total_ns"));
    ck_assert_double_ge(reported("competing", "total_preempted_ns"), 75.0 * MILLISECOND);
    assert_blocked_only_in_faults(output, "competing");
}
END_TEST

START_TEST(preemption_goes_where_the_work_is)
{
    build("sampling/waits.c");
    run_quietly(text("%s ./app preempted_in_short_calls", sampler(_i)));
    ck_assert_double_gt(reported("crunch", "total_preempted_ns"), reported("main", "total_preempted_ns") / 2);
}
END_TEST

START_TEST(threads_that_outlive_main)
{
    build("sampling/waits.c");
    run_quietly(text("%s ./app left_behind", sampler(_i)));
    ck_assert_double_ge(reported("stuck", "total_blocked_ns"), 290.0 * MILLISECOND);
    ck_assert_double_le(reported("spinning", "total_blocked_ns"), reported("spinning", "total_ns") / 2);
}
END_TEST

/* Each system call is a wait there, the sampler's own too, which must not feed on itself. */
START_TEST(under_strace)
{
    build("sampling/waits.c");
    skip_unless(shell("strace -o /dev/null true").status == 0, "the right to trace");
    run_quietly(text("%s timeout 100 strace -o calls ./app one_sleep", sampler(_i)));
    uint64_t pauses = strtoull(run("grep -c SIG_SETMASK calls"), NULL, 10);
    ck_assert_uint_lt(pauses, number("trace.bin", "leaf", "calls") / 400);
}
END_TEST

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, known_shares, 0, 2 * SAMPLERS);
    tcase_add_loop_test(tests, one_sleep_among_millions_of_calls, 0, SAMPLERS);
    tcase_add_loop_test(tests, more_waits_than_a_ring_holds, 0, SAMPLERS);
    tcase_add_loop_test(tests, preemption_is_not_blocking, 0, SAMPLERS);
    tcase_add_loop_test(tests, preemption_goes_where_the_work_is, 0, SAMPLERS);
    tcase_add_loop_test(tests, threads_that_outlive_main, 0, SAMPLERS);
    tcase_add_loop_test(tests, under_strace, 0, SAMPLERS);
}
