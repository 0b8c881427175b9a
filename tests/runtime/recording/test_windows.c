/* Pausing, resuming, snapshots and the choice of threads, from within the program and from outside. */
#include "tests/runtime/runs.h"

/* Each sampler, and none. */
enum { SETTINGS = SAMPLERS + 1 };

static const char *setting(int index)
{
    return index % SETTINGS < SAMPLERS ? sampler(index % SETTINGS) : "IFLAME_SAMPLE=off";
}

static void run_app(int index, const char *scenario)
{
    run_quietly(text("rm -f *.bin; %s ./app %s", setting(index), scenario));
}

static void assert_all_ended(const char *traces)
{
    assert_lacks(info(traces), "still open");
    assert_no_warning(traces);
}

START_TEST(paths_stay_true)
{
    build_variant(_i, "recording/windows.c");
    run_app(_i, "middle_of_a_stack 2");
    ck_assert_str_eq(paths("trace.bin"), "main 1\nmain;middle_of_a_stack 1\n"
                                         "main;middle_of_a_stack;descend;descend;resume_here;leaf 3\n"
                                         "main;middle_of_a_stack;leaf 1\n");
    assert_all_ended("trace.bin");
    run_app(_i, "middle_of_a_stack 5000");
    ck_assert_str_eq(paths("--collapse-recursion --focus descend"), "descend;resume_here;leaf 3\n");
    assert_all_ended("trace.bin");
    run_app(_i, "jumps");
    ck_assert_str_eq(paths("trace.bin"),
                     "coroutine;descend;yield;leaf 1\nmain 1\nmain;jumps 1\nmain;jumps;leaf 1\n");
    assert_all_ended("trace.bin");
    run_app(_i, "forks");
    ck_assert_str_eq(paths("trace.*.bin"), "main;forks;descend;resume_here;leaf 3\n");
    run_app(_i, "other_threads");
    assert_tally("trace.bin", "leaf 50\nunseen 0\n");
    run_app(_i, "toggled_by_signals");
    assert_all_ended("trace.bin");
    assert_lacks(info("trace.bin"), "left by a jump");
    ck_assert_str_eq(run("iflame-report --folded --weight calls | awk -F';' 'NF > 5' | wc -l"), "0\n");
}
END_TEST

/* It was recorded for two sleeps of 50 ms, with a pause of 600 ms between them. */
static void assert_pause_left_out(const char *function)
{
    uint64_t total = number("trace.bin", function, "total_ns");
    ck_assert_uint_ge(total, 90 * MILLISECOND);
    ck_assert_uint_le(total, 500 * MILLISECOND);
    ck_assert_uint_le(number("trace.bin", function, "total_blocked_ns"), total);
}

START_TEST(paused_time_is_in_no_path)
{
    build("recording/windows.c");
    run_app(_i, "times");
    assert_pause_left_out("main");
    assert_contains(info("trace.bin"), "Paused");
    ck_assert_uint_ge(number(WITHOUT_SLEEPS, "times", "self_ns"), 45 * MILLISECOND);
    for (int wakes = 0; wakes < 2; wakes++) {
        run_app(_i, text("sleeper %d", wakes));
        assert_pause_left_out("sleep_through");
    }
    run_app(_i, "whole_window_asleep");
    assert_pause_left_out("sleep_through");
    assert_contains(run("iflame-report"), " paused)");
}
END_TEST

START_TEST(starting_paused)
{
    build("recording/windows.c");
    run_quietly("IFLAME_START=paused ./app jumps");
    ck_assert_str_eq(paths("trace.bin"), "coroutine;descend;yield;leaf 1\nmain;jumps;leaf 1\n");
    run_quietly("IFLAME_START=paused ./app commanded true");
    assert_contains(shell("iflame-report").err, "was paused");
    run_with_warning("IFLAME_START=later ./app commanded true", "on or paused");
    assert_tally("trace.bin", "leaf 1000\n");
}
END_TEST

START_TEST(snapshot_from_within)
{
    build("recording/windows.c");
    run_quietly(text("IFLAME_LIVE=%s ./app snapshots && rm app", _i ? "off" : "on"));
    assert_tally("early.bin", "leaf 5\n");
    assert_tally("trace.bin", "leaf 12\n");
    assert_contains(info("early.bin"), "was in main > snapshots");
    assert_lacks(info("early.bin"), "crashed");
    ck_assert_str_eq(run("ls early*"), "early.bin\n");
}
END_TEST

START_TEST(threads_by_name)
{
    static const char *const cases[][2] = {
        {"worker-*", "work 2\nwork;leaf 20\n"},
        {"by-p[a-q]*,*-[!1-9]rctl,worker-?x", "work 2\nwork;leaf 20\n"},
        {"app", "main 1\nmain;named_threads 1\n"},
        {"all", "main 1\nmain;named_threads 1\nwork 4\nwork;leaf 40\n"},
    };
    build_variant(_i, "recording/windows.c");
    for (int i = 0; i < LENGTH(cases); i++) {
        run_quietly(text("%s IFLAME_THREADS='%s' ./app named_threads", setting(_i), cases[i][0]));
        ck_assert_str_eq(paths("trace.bin"), cases[i][1]);
    }
    run_quietly("IFLAME_THREADS='[nobody' ./app named_threads");
    assert_contains(shell("iflame-report").err, "IFLAME_THREADS");
}
END_TEST

START_TEST(control_from_outside)
{
    build("recording/windows.c");
    run_app(_i, "commanded true 'iflame-ctl pause trace.bin' 'iflame-ctl pause' "
                "'iflame-ctl snapshot trace.bin -o paused.bin' 'iflame-ctl resume trace.bin' "
                "'iflame-report --folded --weight calls >live 2>/dev/null'");
    assert_tally("trace.bin", "leaf 3000\n");
    assert_tally("paused.bin", "leaf 1000\n");
    assert_contains(read_file("live"), "main;commanded;leaf 2000\n");
    assert_contains(info("paused.bin"), "snapshot");
    ck_assert_str_eq(run("stat -c %%a paused.bin"), "600\n");
    assert_all_ended("trace.bin");
}
END_TEST

START_TEST(control_refuses_clearly)
{
    static const char *const cases[][2] = {
        {"iflame-ctl", "command is missing"},
        {"iflame-ctl stop", "no command 'stop'"},
        {"iflame-ctl pause --fast", "not an option"},
        {"iflame-ctl pause trace.bin -o x", "takes only"},
        {"iflame-ctl pause missing.bin", "missing.bin"},
        {"iflame-ctl pause app", "not an iflame trace"},
        {"iflame-ctl resume trace.bin", "no longer running"},
        {"iflame-ctl snapshot trace.bin", "-o FILE"},
        {"iflame-ctl snapshot trace.bin -o trace.bin", "trace.bin"},
        {"head -c 300 trace.bin >cut && iflame-ctl snapshot cut -o x", "cut short"},
        {"iflame-ctl serve trace.bin --port 70000", "65535"},
        {"iflame-ctl serve trace.bin --heap=", "empty"},
        {"iflame-ctl pause trace.bin --heap pool", "takes only"},
    };
    build("recording/windows.c");
    run_quietly("./app commanded true");
    for (int i = 0; i < LENGTH(cases); i++) {
        struct outcome outcome = shell("%s", cases[i][0]);
        ck_assert_int_eq(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
    assert_tally("trace.bin", "leaf 1000\n");
    assert_contains(run("IFLAME_LIVE=off ./app commanded '! iflame-ctl pause 2>&1'"), "IFLAME_LIVE=off");
    assert_contains(run("iflame-ctl --help"), "snapshot");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, paths_stay_true, 0, ALL_VARIANTS);
    tcase_add_test(tests, starting_paused);
    tcase_add_loop_test(tests, snapshot_from_within, 0, 2);
    tcase_add_loop_test(tests, threads_by_name, 0, SETTINGS);
    tcase_add_loop_test(tests, control_from_outside, 0, SETTINGS);
    tcase_add_test(tests, control_refuses_clearly);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, paused_time_is_in_no_path, 0, SETTINGS);
}
