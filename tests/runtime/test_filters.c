/* A program's own seccomp filter never ends it for what the runtime does, and costs no count. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define WORK_TALLY "leaf 5\nleft 2047\n"

static void build_sandbox(int variant)
{
    build_variant(variant, "sandbox.c -lseccomp");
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
    assert_contains(info("trace.bin"),
                    "[truncated], because the trace could not grow (Operation not permitted)");
    ck_assert_uint_ge(number("trace.bin", "nap", "total_ns"), 19 * MILLISECOND);
    ck_assert_uint_lt(number("trace.bin", "nap", "total_cpu_ns"), 10 * MILLISECOND);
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
    run_quietly("./app try_filters");
    assert_tally("trace.bin", WORK_TALLY);
    assert_lacks(info("trace.bin"), "truncated");
    assert_lacks(info("trace.bin"), "only points");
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
    tcase_add_loop_test(tests, counts_outlive_the_strictest_filter, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, libseccomps_filter_is_obeyed, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_filter_on_file_calls_ends_no_run, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, a_filter_that_binds_nobody_here_is_not_obeyed, 0, BUILD_VARIANTS);
    tcase_add_loop_test(tests, the_programs_own_calls_reach_the_kernel, 0, BUILD_VARIANTS);
}
