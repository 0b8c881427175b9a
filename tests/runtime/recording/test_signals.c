/* Signal handlers that interrupt hooks lose no count. */
#include "tests/runtime/runs.h"

static void check_all_returned(const char *command)
{
    assert_tally("trace.bin", run_quietly(command));
    const char *facts = info("trace.bin");
    assert_lacks(facts, "left by a jump");
    assert_lacks(facts, "still open");
    assert_lacks(facts, "matched no open call");
}

START_TEST(timer_signals)
{
    build_variant(_i, "recording/signals.c");
    check_all_returned("./app alarms");
}
END_TEST

START_TEST(small_signal_stack)
{
    build("recording/signals.c");
    assert_tally("trace.*.bin", run_quietly("./app small_signal_stack | cat"));
}
END_TEST

START_TEST(handler_that_switches_away_keeps_its_frames)
{
    build_variant(_i, "recording/signals.c");
    ck_assert_str_eq(run_quietly("./app green_threads"), "done\n");
    ck_assert_uint_eq(number("trace.bin", "work_until_preempted", "calls"), 2);
}
END_TEST

/* The number is how deep the interrupted code recurses. At 70 it folds, and needs a second segment. */
static const char *const stepped[] = {
    "./app step_calling 70",
    "./app step_calling_the_same 70",
    "./app step_recursing 3",
    "./app step_recursing 70",
    "IFLAME_TIMING=off ./app step_recursing 70",
    "./app step_jumping_within 3",
    "./app step_on_higher_stack 3",
    "IFLAME_MAX_SIZE=64K ./app step_calling 70",
};

static const int stepped_variants[] = {0, WITHOUT_PASS, 1};

START_TEST(handler_after_every_instruction)
{
    skip_unless_x86_64();
    build_variant(stepped_variants[_i / LENGTH(stepped)], "recording/signals.c");
    check_all_returned(stepped[_i % LENGTH(stepped)]);
}
END_TEST

START_TEST(handler_in_the_middle_of_a_switch)
{
    skip_unless_x86_64();
    build("recording/signals.c");
    check_all_returned("./app step_switching");
    const char *descents = run("iflame-report --folded --weight calls | grep descend | grep -v react");
    ck_assert_str_eq(descents,
                     "coroutine;descend 4\ncoroutine;descend;descend 4\nmain;step_switching;descend 2\n");
}
END_TEST

static void assert_some_jumped_and_the_rest_returned(const char *function)
{
    uint64_t jumped = number("trace.bin", function, "jumped_calls");
    ck_assert_uint_gt(jumped, 0);
    ck_assert_uint_eq(jumped + number("trace.bin", function, "returned_calls"),
                      number("trace.bin", function, "calls"));
}

START_TEST(jump_out_at_every_instruction)
{
    skip_unless_x86_64();
    build_variant(stepped_variants[_i], "recording/signals.c --iflame-time-all");
    /* A trap that is stepped through outlasts the sampler's period, and so loses samples. */
    const char *setting = stepped_variants[_i] == WITHOUT_PASS ? "" : "IFLAME_SAMPLE=off";
    assert_tally("trace.bin", run_quietly(text("%s ./app step_jumping_out", setting)));
    assert_lacks(paths("trace.bin"), "interrupted;");
    assert_some_jumped_and_the_rest_returned("interrupted");
    assert_no_warning("trace.bin");
}
END_TEST

START_TEST(jump_within_a_fold_at_every_instruction)
{
    skip_unless_x86_64();
    build("recording/signals.c");
    assert_tally("trace.bin", run_quietly("IFLAME_SAMPLE=off ./app step_jumping_within_a_fold"));
    assert_some_jumped_and_the_rest_returned("dive");
    assert_lacks(paths("trace.bin"), "[truncated]");
}
END_TEST

START_TEST(coroutine_preempted_at_every_instruction)
{
    skip_unless_x86_64();
    build("recording/signals.c");
    assert_tally("trace.bin", run_quietly("./app step_preempting"));
    ck_assert_uint_eq(number("trace.bin", "leaf", "returned_calls"), number("trace.bin", "leaf", "calls"));
}
END_TEST

/* Without samples, as a fork at each step outlasts the timer's period and the sampler would never end. */
START_TEST(fork_at_every_instruction)
{
    skip_unless_x86_64();
    build("recording/signals.c");
    run_quietly(text("IFLAME_SAMPLE=off ./app step_forking %d >tally", _i));
    assert_tally("trace.bin", run("grep -v only_in_child tally"));
    assert_lacks(paths("trace.bin"), "only_in_child");
    assert_no_warning("trace.bin");
    const char *in_children = run_quietly("iflame-report --folded --weight calls trace.*.bin >paths && "
                                          "grep only_in_child paths");
    ck_assert_str_eq(in_children, text("main;step_forking;forked;%s", run("grep only_in_child tally")));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, timer_signals, 0, ALL_VARIANTS);
    tcase_add_test(tests, small_signal_stack);
    tcase_add_loop_test(tests, handler_that_switches_away_keeps_its_frames, 0, ALL_VARIANTS);
    int variants = is_thorough() ? LENGTH(stepped_variants) : 2;
    tcase_add_loop_test(tests, handler_after_every_instruction, 0, variants * LENGTH(stepped));
    tcase_add_test(tests, handler_in_the_middle_of_a_switch);
    tcase_add_loop_test(tests, jump_out_at_every_instruction, 0, variants);
    tcase_add_test(tests, jump_within_a_fold_at_every_instruction);
    tcase_add_test(tests, coroutine_preempted_at_every_instruction);
    tcase_add_loop_test(tests, fork_at_every_instruction, 0, 2);
}
