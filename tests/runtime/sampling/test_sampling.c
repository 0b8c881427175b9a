/* The samplers leave the program alone, and keep sampling whatever it does. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define ON_ONE_PROCESSOR "taskset -c \"$(taskset -cp $$ | grep -oE '[0-9]+$')\""

/* Each way of taking samples, with hooks and without. */
static const struct mode {
    const char *flags, *variables;
} modes[] = {
    {"", "IFLAME_SAMPLER=perf"},
    {"", "IFLAME_SAMPLER=timer"},
    {"--iflame-no-hooks", "IFLAME_SAMPLER=perf IFLAME_SAMPLE=9973"},
    {"--iflame-no-hooks -static", "IFLAME_SAMPLER=timer"},
};

/* It runs for 150 ms, and a timer may fire as seldom as 100 times a second. */
static void assert_busy_was_sampled(const char *traces, uint64_t times)
{
    ck_assert_uint_ge(number(traces, "busy", "total_samples"), 5 * times);
    ck_assert_uint_ge(number(traces, "busy", "total_cpu_ns"), (150 * times - 75) * MILLISECOND);
}

static void check_scenario(const struct mode *mode, const char *scenario, const char *traces, uint64_t times)
{
    run_quietly(text("rm -f *.bin *.old; %s ./app %s", mode->variables, scenario));
    assert_busy_was_sampled(traces, times);
}

static void build_in(const struct mode *mode)
{
    if (strstr(mode->variables, "=perf"))
        incomplete_without_perf_events();
    /* Lazy binding needs more stack than the smallest here has. */
    build(text("sampling/sampled.c -Wl,-z,now %s", mode->flags));
}

/* Every other test of a sampler relies on this. */
START_TEST(the_sampler_that_was_asked_for_is_used)
{
    skip_unless(_i % SAMPLERS == TIMER_SAMPLER || has_perf_events(), "perf events");
    build(_i < SAMPLERS ? "sampling/sampled.c" : "sampling/sampled.c --iflame-no-hooks");
    run_quietly(text("%s ./app busy", sampler(_i)));
    assert_contains(info("trace.bin"), _i % SAMPLERS == PERF_SAMPLER ? "perf, at" : "timer, at");
}
END_TEST

START_TEST(program_keeps_its_signals)
{
    build_in(&modes[_i]);
    check_scenario(&modes[_i], "interruptible", "trace.bin", 1);
    check_scenario(&modes[_i], "takes_every_signal", "trace.bin", 1);
    check_scenario(&modes[_i], "blocks_every_signal", "trace.bin", 1);
    check_scenario(&modes[_i], "cancels", "trace.bin", 1);
}
END_TEST

START_TEST(program_keeps_its_stacks)
{
    build_in(&modes[_i]);
    check_scenario(&modes[_i], "small_stack", "trace.bin", 2);
    check_scenario(&modes[_i], "own_signal_stack", "trace.bin", 1);
}
END_TEST

START_TEST(sampling_goes_on_in_threads_and_children)
{
    build_in(&modes[_i]);
    check_scenario(&modes[_i], "threads", "trace.bin", 2);
    check_scenario(&modes[_i], "after_brief_threads", "trace.bin", 1);
    check_scenario(&modes[_i], "forks", "trace.*.bin", 1);
    check_scenario(&modes[_i], "forks_unseen", "trace.*.bin", 1);
    check_scenario(&modes[_i], "executes 20", "*.bin", 1);
}
END_TEST

/* Unbounded, these signals would overflow their queue, and the kernel would send SIGIO. */
START_TEST(signals_blocked_behind_libcs_back)
{
    incomplete_without_perf_events();
    build("sampling/sampled.c --iflame-no-hooks");
    run_quietly("IFLAME_SAMPLE=20000 prlimit --sigpending=4096 ./app blocks_without_libc 400");
    assert_busy_was_sampled("trace.bin", 1);
    run_quietly("IFLAME_SAMPLE=20000 prlimit --sigpending=0 ./app blocks_without_libc 10");
    assert_contains(info("trace.bin"), "lost");
}
END_TEST

START_TEST(timer_takes_over_under_a_filter)
{
    build("sampling/sampled.c");
    check_scenario(&(struct mode){"", ""}, "filtered 0", "trace.*.bin", 1);
    assert_contains(info("trace.*.bin"), "seccomp");
    check_scenario(&modes[0], "filtered 1", "trace.*.bin", 1);
    assert_contains(info("trace.*.bin"), "timer");
}
END_TEST

START_TEST(timer_takes_over_when_rings_run_out)
{
    skip_unless(can_become_nobody(), "root");
    skip_unless(nobody_has_perf_events(), "perf events for users other than root");
    build("sampling/sampled.c");
    /* A user may lock 516 KiB a processor for rings, and each takes 36. */
    run_quietly("chmod 777 . && prlimit --memlock=0 " AS_NOBODY "./app crowd $((20 * $(nproc --all) + 20))");
    assert_busy_was_sampled("trace.bin", 1);
    assert_contains(info("trace.bin"), "timer");
}
END_TEST

START_TEST(long_library_call_is_a_named_leaf)
{
    bool has_pass = _i >= SAMPLERS;
    build(has_pass ? "sampling/sampled.c" : "sampling/sampled.c --iflame-no-pass");
    run_quietly(text("%s IFLAME_SAMPLE=20000 ./app library 300", sampler(_i % SAMPLERS)));
    ck_assert_uint_ge(number("trace.bin", "strlen", "total_ns"), 150 * MILLISECOND);
    ck_assert_str_eq(field("trace.bin", "strlen", "calls"), "");
    assert_contains(run("iflame-report --folded"), "main;library;strlen ");
}
END_TEST

START_TEST(threads_shorter_than_a_period_get_their_share)
{
    build("sampling/sampled.c --iflame-no-hooks");
    const char *spent = run_quietly(text("%s ./app brief_threads 400000", sampler(_i)));
    uint64_t cpu_ns = strtoull(spent, NULL, 10);
    /* On a busy machine a thread starts at a tick and so meets few, but its CPU clock still counts. */
    uint64_t unplaced_ns = number("trace.bin", "[kernel or not sampled]", "self_ns");
    ck_assert_uint_ge(number("trace.bin", "brief_job", "total_samples"), 1);
    ck_assert_uint_ge(number("trace.bin", "brief_job", "total_cpu_ns") + unplaced_ns, cpu_ns / 4 * 3);
    ck_assert_uint_le(number("trace.bin", "brief_job", "total_cpu_ns"), cpu_ns * 3);
}
END_TEST

START_TEST(a_tick_stands_for_no_more_than_the_thread_ran)
{
    build("sampling/sampled.c --iflame-no-hooks");
    check_scenario(&(struct mode){"", "IFLAME_SAMPLER=timer " ON_ONE_PROCESSOR}, "preempted_between_ticks",
                   "trace.bin", 1);
    ck_assert_uint_le(number("trace.bin", "busy", "total_cpu_ns"), 170 * MILLISECOND);
}
END_TEST

START_TEST(sampling_goes_on_after_many_switches)
{
    incomplete_without_perf_events();
    build(text("sampling/sampled.c %s", _i ? "--iflame-no-hooks" : ""));
    check_scenario(&(struct mode){"", ON_ONE_PROCESSOR}, "switches_often", "trace.bin", 1);
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, _i ? "[blocked]" : "switches_often", "self_blocked_ns"),
                      95 * MILLISECOND);
}
END_TEST

START_TEST(rate_and_switches)
{
    build("sampling/sampled.c");
    run_quietly("IFLAME_SAMPLE=40 ./app busy");
    ck_assert_uint_le(number("trace.bin", "busy", "total_samples"), 25);
    ck_assert_uint_ge(number("trace.bin", "busy", "total_samples"), 1);
    run_quietly("IFLAME_SAMPLE=off ./app busy");
    ck_assert_str_eq(field("trace.bin", "busy", "total_samples"), "");
    run_quietly("IFLAME_TIMING=off ./app busy");
    ck_assert_str_eq(field("trace.bin", "busy", "total_ns"), "");
    run_quietly("IFLAME_TIMING=off IFLAME_SAMPLE=997 ./app busy");
    assert_busy_was_sampled("trace.bin", 1);
    run_with_warning("IFLAME_SAMPLE=fast ./app busy", "IFLAME_SAMPLE=fast");
    run_with_warning("IFLAME_SAMPLE=1000000 ./app busy", "20000 Hz");
    run_with_warning("IFLAME_SAMPLER=pmu ./app busy", "perf or timer");
    run_with_warning("IFLAME_UNWIND=yes ./app busy", "fp or dwarf");
    assert_busy_was_sampled("trace.bin", 1);
}
END_TEST

START_TEST(build_without_hooks_has_the_plain_code)
{
    run("for cc in gcc clang; do"
        "  $cc " PROGRAM_FLAGS " -c " PROGRAMS "sampling/sampled.c -o plain.o &&"
        "  IFLAME_CC=$cc iflame-cc --iflame-no-hooks -Werror " PROGRAM_FLAGS " -c " PROGRAMS
        "sampling/sampled.c -o ours.o &&"
        "  objcopy -Obinary -j.text plain.o && objcopy -Obinary -j.text ours.o && cmp plain.o ours.o || "
        "exit; "
        "done");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_sampler_that_was_asked_for_is_used, 0, 2 * SAMPLERS);
    tcase_add_loop_test(tests, program_keeps_its_signals, 0, LENGTH(modes));
    tcase_add_loop_test(tests, program_keeps_its_stacks, 0, LENGTH(modes));
    tcase_add_loop_test(tests, sampling_goes_on_in_threads_and_children, 0, LENGTH(modes));
    tcase_add_test(tests, signals_blocked_behind_libcs_back);
    tcase_add_test(tests, timer_takes_over_under_a_filter);
    tcase_add_test(tests, timer_takes_over_when_rings_run_out);
    tcase_add_loop_test(tests, long_library_call_is_a_named_leaf, 0, 2 * SAMPLERS);
    tcase_add_loop_test(tests, sampling_goes_on_after_many_switches, 0, 2);
    tcase_add_test(tests, rate_and_switches);
    tcase_add_test(tests, build_without_hooks_has_the_plain_code);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_test(tests, a_tick_stands_for_no_more_than_the_thread_ran);
    tcase_add_loop_test(tests, threads_shorter_than_a_period_get_their_share, 0, SAMPLERS);
}
