/* A program's own seccomp filter never ends it for what the runtime does, and costs no count. */
#include "tests/runtime/runs.h"

#include <signal.h>
#include <stdlib.h>

#define WORK_TALLY "leaf 5\nleft 2047\n"

static void build_sandbox(int variant)
{
    build_variant(variant, "process/sandbox.c -lseccomp");
    setenv("INSTALL_BY", variant == 0 ? "prctl" : "seccomp", 1);
}

/* The program itself needs none of them. */
START_TEST(any_call_of_the_runtimes_may_be_forbidden)
{
    build_sandbox(0);
    const char *names = run(
        "grep -rhoP '(?<!define )(SYS|OFFSET_)CALL\\(\\K(?!name)\\w+' \"$SOURCE_ROOT\"/runtime | sort -u");
    assert_contains(names, "pwrite64\n");
    for (size_t length; (length = strcspn(names, "\n")); names += length + 1) {
        run("rm -f trace*; %s timeout -s KILL 60 ./app forbid_one_call %.*s", sampler(_i), (int)length,
            names);
        assert_tally("trace.bin", WORK_TALLY);
        assert_contains(info("trace.bin"), "exited normally");
    }
}
END_TEST

START_TEST(counts_outlive_the_strictest_filter)
{
    build_sandbox(_i);
    run_quietly(text("%s ./app allow_next_to_nothing", sampler(_i)));
    run_quietly("IFLAME_OUTPUT=sweeper.bin ./app");
    assert_tally("trace.bin", WORK_TALLY);
    assert_contains(info("trace.bin"), "exited normally");
    assert_contains(info("trace.bin"), "[truncated], because the trace was not permitted to grow");
    ck_assert_uint_ge(number("trace.bin", "nap", "total_ns"), 19 * MILLISECOND);
    ck_assert_uint_lt(number("trace.bin", "nap", "total_cpu_ns"), 10 * MILLISECOND);
}
END_TEST

START_TEST(strict_mode_costs_no_count_and_stays_strict)
{
    build_sandbox(_i);
    run_quietly(text("%s ./app use_strict_mode 0", sampler(_i)));
    assert_tally("trace.bin", WORK_TALLY);
    assert_contains(info("trace.bin"), "exited normally");
    ck_assert_int_gt(shell("ulimit -c 0; ./app use_strict_mode 1").status, 128);
}
END_TEST

START_TEST(libseccomps_filter_is_obeyed)
{
    build_sandbox(_i);
    run_quietly("./app use_libseccomp");
    assert_tally("trace.bin", WORK_TALLY);
    assert_lacks(info("trace.bin"), "truncated");
}
END_TEST

START_TEST(a_filter_on_file_calls_ends_no_run)
{
    build_sandbox(_i);
    run_quietly("./app fork_under_filter");
    assert_tally(".", "leaf 5\n");
    assert_lacks(info("trace.bin"), "only points");
}
END_TEST

START_TEST(a_filter_that_binds_nobody_here_is_not_obeyed)
{
    build_sandbox(_i);
    ck_assert_int_eq(shell("env --default-signal ./app try_filters").status, 128 + SIGTERM);
    assert_contains(info("trace.bin"), "by SIGTERM");
    assert_tally("trace.bin", WORK_TALLY);
    assert_lacks(info("trace.bin"), "truncated");
    assert_lacks(info("trace.bin"), "only points");
}
END_TEST

START_TEST(a_filter_binds_the_threads_that_the_kernel_binds)
{
    build_sandbox(_i);
    run_quietly("./app filter_another_thread");
    assert_tally(".", "leaf 10\nleft 4094\n");
    assert_lacks(info("."), "truncated");
    run_quietly("./app pass_filter_to_thread");
    assert_tally("trace.bin", WORK_TALLY);
    run_quietly("./app get_filter_from_thread");
    assert_tally("trace.bin", WORK_TALLY);
}
END_TEST

START_TEST(no_signal_is_left_blocked)
{
    build_sandbox(0);
    run_quietly(text("./app forbid_one_mask_change %d", _i ? SIG_SETMASK : SIG_BLOCK));
    assert_tally("trace.bin", WORK_TALLY);
}
END_TEST

START_TEST(an_unseen_filter_is_noticed_at_exit)
{
    build("process/sandbox.c -lseccomp -Wl,--exclude-libs,ALL");
    run_quietly("./app forbid_renaming");
    assert_tally("trace.bin", WORK_TALLY);
    assert_contains(info("trace.bin"), "exited normally");
}
END_TEST

START_TEST(a_filter_that_is_set_past_libc_is_noticed_at_exit)
{
    build_sandbox(_i);
    run_quietly("./app forbid_renaming_by_assembly");
    assert_tally("trace.bin", WORK_TALLY);
    assert_contains(info("trace.bin"), "exited normally");
}
END_TEST

START_TEST(a_mild_filter_changes_nothing)
{
    build_sandbox(_i);
    run_quietly("./app forbid_what_nobody_needs");
    ck_assert_str_eq(run("ls -A | grep '^[.]iflame' || true"), "");
    assert_tally("trace.*.bin", WORK_TALLY);
}
END_TEST

START_TEST(the_programs_own_calls_reach_the_kernel)
{
    build_sandbox(_i);
    run_quietly("./app get_the_filters_own_answers");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_call_of_the_runtimes_may_be_forbidden, 0, SAMPLERS);
    tcase_add_loop_test(tests, strict_mode_costs_no_count_and_stays_strict, 0, SAMPLERS);
    tcase_add_loop_test(tests, libseccomps_filter_is_obeyed, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_filter_on_file_calls_ends_no_run, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_filter_that_binds_nobody_here_is_not_obeyed, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, the_programs_own_calls_reach_the_kernel, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_filter_binds_the_threads_that_the_kernel_binds, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, no_signal_is_left_blocked, 0, 2);
    tcase_add_test(tests, an_unseen_filter_is_noticed_at_exit);
    tcase_add_loop_test(tests, a_filter_that_is_set_past_libc_is_noticed_at_exit, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_mild_filter_changes_nothing, 0, BUILD_VARIANTS);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_outlive_the_strictest_filter, 0, BUILD_VARIANTS);
}
